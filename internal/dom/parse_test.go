package dom

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var wellFormed = map[string]string{
	`<a></a >`:                                                             `<a/>`,
	"\uFEFF \n<?xml version='1.0'?><a/>\n":                                 `<a/>`,
	`<a b = 'x"y' c="&lt;&#65;&#x42;"/>`:                                   `<a b="x&quot;y" c="&lt;AB"/>`,
	"<a b='1\r\n2\t3&#10;'>x\r\ny\rz&#13;</a>":                             "<a b=\"1 2 3&#xA;\">x\ny\nz&#xD;</a>",
	`<a>x<![CDATA[<&]]]>&amp;<![CDATA[]]></a>`:                             `<a>x&lt;&amp;]&amp;</a>`,
	`<a><!-- note --><?pi  data ?><?pi?></a>`:                              `<a><!-- note --><?pi data ?><?pi?></a>`,
	`<größe é="ü" xml:lang="de">&#x1F600;&#x85;</größe>`:                   `<größe é="ü" xml:lang="de">😀&#x85;</größe>`,
	`<a xmlns="u"><b xmlns=""><c/></b><d/></a>`:                            `<a xmlns="u"><b xmlns=""><c/></b><d/></a>`,
	`<p:a p:x="1" x="2" xmlns:p="u"><p:b xmlns:p="v"/><p:c/></p:a>`:        `<p:a xmlns:p="u" p:x="1" x="2"><p:b xmlns:p="v"/><p:c/></p:a>`,
	`<!DOCTYPE a SYSTEM "a.dtd" [<!-- it's > --><!ENTITY e "a > b">]><a/>`: `<a/>`,
}

func TestParseAndWrite(t *testing.T) {
	for text, want := range wellFormed {
		if got := mustParse(t, text).String(); got != want {
			t.Errorf("%q\n got: %q\nwant: %q", text, got, want)
		}
	}
}

func TestRefusalsNameTheCauseAndTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "line 1: there is no XML element",
		"hello":                      "line 1: there is text outside the root element",
		"<a/>\n<b/>":                 "line 2: there is more than one root element",
		"<a>\r\n<b>\r\n</a>":         "line 3: <b> of line 2 is closed by </a>",
		"<a>\n<b/>":                  "line 2: <a> of line 1 is never closed",
		"<a/></p:a>":                 "line 1: </p:a> closes nothing",
		"<a>\nR & D</a>":             "line 2: an & must be written as &amp;",
		"<a>1 < 2</a>":               "line 1: a < that starts no element",
		"<a>&nbsp;</a>":              "line 1: the entity &nbsp; is not one of XML's own",
		"<a>&#0;</a>":                "line 1: XML does not allow the character &#0;",
		"<a>&#99999999999;</a>":      "line 1: XML does not allow the character &#99999999999;",
		"<a>\n\x0C</a>":              "line 2: XML does not allow the character U+000C",
		"<a>\n\xE9</a>":              "line 2: the text is not valid UTF-8",
		"<a>]]></a>":                 "line 1: ]]> in text",
		"<a b/>":                     "line 1: the attribute b needs a value in quotes",
		"<a b='1/><c/>":              "line 1: the value of the attribute b is never closed",
		"<a b='1' b='2'/>":           "line 1: the attribute b is given twice",
		"<a xmlns='u' xmlns='v'/>":   `line 1: the prefix "" is declared twice`,
		"<a xmlns:p=''/>":            `line 1: the prefix "p" cannot stand for ""`,
		"<a><b xmlns:p='u'/><p:c/>":  "line 1: the prefix of p:c is not declared",
		"<a:b:c xmlns:a='u'/>":       "line 1: the tag <a:b needs an attribute or a > here",
		"<a><!-- a -- b --></a>":     "line 1: a comment cannot hold --",
		"<a>\n<![CDATA[\n</a>":       "line 2: a CDATA section is never closed",
		strings.Repeat("<a>", 10000): "line 1: elements nest more than 200 deep",

		`<!DOCTYPE a [<!ENTITY e SYSTEM "notes.txt">]><a>&e;</a>`: "line 1: the entity &e; is not one of XML's own",
	} {
		_, err := Parse(text)
		if _, ok := errors.AsType[*SyntaxError](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q\n got: %v\nwant: %s", text, err, want)
		}
	}
}

func TestElementsKnowTheirLine(t *testing.T) {
	root := mustParse(t, "<?xml version='1.0'?>\r\n<a\r\n x='1'>\r\n<!--\n-->\n<b/></a>")
	if root.Line != 2 || root.Child("b").Line != 6 {
		t.Errorf("got lines %d and %d, want 2 and 6", root.Line, root.Child("b").Line)
	}
}

func TestParseFileReadsEncodings(t *testing.T) {
	for _, c := range []struct {
		declared string
		actual   encoding.Encoding
	}{
		{"UTF-8", unicode.UTF8},
		{"UTF-8", unicode.UTF8BOM},
		{"UTF-16", unicode.UTF8},
		{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		{"UTF-8", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		{"ISO-8859-1", charmap.ISO8859_1},
		{"windows-1252", unicode.UTF8BOM},
	} {
		file, _ := c.actual.NewEncoder().Bytes([]byte(`<?xml version="1.0" encoding="` + c.declared + `"?><a>Größe</a>`))
		if root, err := ParseFile(file); root.Text() != "Größe" {
			t.Errorf("%v declared as %s: got %q, %v", c.actual, c.declared, root.Text(), err)
		}
	}
}

func TestParseContent(t *testing.T) {
	const content = " a <b/>c<b>d</b>"
	if element, err := ParseContent("v", content); err != nil || element.Content() != content || element.Text() != " a cd" {
		t.Errorf("got %s, %v", element, err)
	}
}

// FuzzParse checks that what is accepted reads back the same once written, and
// that encoding/xml finds the same names and text in it.
func FuzzParse(f *testing.F) {
	for text := range wellFormed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse(text)
		if err != nil {
			return
		}
		written := root.String()
		if again := mustParse(t, written).Clone().String(); again != written {
			t.Errorf("%q reads back as %q", written, again)
		}
		if names, chars, ok := standardReading(text); ok && (!slices.Equal(names, localNames(root)) || chars != root.Text()) {
			t.Errorf("%q: encoding/xml finds %q and %q, not %s", text, names, chars, written)
		}
	})
}

func standardReading(text string) (names []string, chars string, ok bool) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	for depth := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return names, chars, errors.Is(err, io.EOF)
		}
		switch token := token.(type) {
		case xml.StartElement:
			names, depth = append(names, token.Name.Local), depth+1
		case xml.EndElement:
			depth--
		case xml.CharData:
			if depth > 0 {
				chars += string(token)
			}
		}
	}
}

func localNames(element *Node) []string {
	names := []string{element.Name.Local}
	for child := range element.Elements() {
		names = append(names, localNames(child)...)
	}
	return names
}

func TestEntriesAreShownInOrderAndNotKept(t *testing.T) {
	var seen []string
	full := errors.New("full")
	visit := func(entry *Node) error {
		if seen = append(seen, entry.Parent.Name.Local+entry.String()); entry.Name.Local == "stop" {
			return full
		}
		return nil
	}
	root, err := ParseEntries([]byte(`<r><a> <e n="1"><f>x</f></e><!-- --><e/></a><b><e>y</e></b></r>`), 3, visit)
	if want := []string{`a<e n="1"><f>x</f></e>`, `a<e/>`, `b<e>y</e>`}; err != nil || !slices.Equal(seen, want) || root.String() != `<r><a/><b/></r>` {
		t.Errorf("saw %q, and then %s, %v", seen, root, err)
	}
	if _, err := ParseEntries([]byte(`<r><stop/><e/></r>`), 2, visit); !errors.Is(err, full) || len(seen) != 4 {
		t.Errorf("after a refusal: %v, and saw %q", err, seen)
	}
}
