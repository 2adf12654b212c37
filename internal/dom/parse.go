package dom

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// What the prefixes "xml" and "xmlns" always stand for.
const (
	XMLNamespace   = "http://www.w3.org/XML/1998/namespace"
	XMLNSNamespace = "http://www.w3.org/2000/xmlns/"
)

// MaxDepth is how deeply the elements of a parsed document may nest.
const MaxDepth = 200

// SyntaxError reports text that is not well-formed XML.
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

var declaredEncoding = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// ParseFile reads a file in the encoding that its byte order mark or, failing
// that, its declaration names. It returns the root element.
func ParseFile(file []byte) (*Node, error) {
	declared := transform.Transformer(transform.Nop)
	// A declaration that can be read as ASCII is not in a UTF-16 file, whatever it says.
	if match := declaredEncoding.FindSubmatch(file); match != nil && !strings.HasPrefix(strings.ToLower(string(match[1])), "utf") {
		encoding, _ := charset.Lookup(string(match[1]))
		if encoding == nil {
			return nil, &SyntaxError{1, fmt.Sprintf("the encoding %q is not known", match[1])}
		}
		declared = encoding.NewDecoder()
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(declared), file)
	if err != nil {
		return nil, &SyntaxError{1, err.Error()}
	}
	return Parse(string(text))
}

// Parse reads a document and returns its root element, whose parent is the
// document node. It never reads a DTD or an external entity.
func Parse(text string) (*Node, error) {
	document := &Node{Kind: Document}
	if err := parseInto(document, text); err != nil {
		return nil, err
	}
	root := document.FirstElement()
	if root == nil {
		return nil, &SyntaxError{1, "there is no XML element"}
	}
	return root, nil
}

// ParseContent reads any mix of text and elements as the content of a new element.
func ParseContent(name, content string) (*Node, error) {
	element := NewElement(name)
	if err := parseInto(element, content); err != nil {
		return nil, err
	}
	return element, nil
}

type parser struct {
	source  string
	decoder *xml.Decoder
	open    *Node
	depth   int
	text    []byte // runs of text and CDATA that wait to become one node
}

func parseInto(top *Node, source string) error {
	p := parser{source: source, decoder: xml.NewDecoder(strings.NewReader(source)), open: top}
	p.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		line, _ := p.decoder.InputPos()
		err := p.next(line)
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return &SyntaxError{syntax.Line, syntax.Msg}
		}
		switch {
		case errors.Is(err, io.EOF) && p.depth > 0:
			return &SyntaxError{line, fmt.Sprintf("<%s> of line %d is never closed", p.open.QName(), p.open.Line)}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return &SyntaxError{line, err.Error()}
		}
	}
}

func (p *parser) next(line int) error {
	from := p.decoder.InputOffset()
	token, err := p.decoder.RawToken()
	if text, ok := token.(xml.CharData); ok {
		return p.addText(text)
	}
	p.open.AppendText(string(p.text))
	p.text = p.text[:0]
	switch token := token.(type) {
	case xml.StartElement:
		return p.start(normalizeAttrs(token, p.source[from:p.decoder.InputOffset()]), line)
	case xml.EndElement:
		return p.end(token)
	case xml.Comment:
		p.open.Append(&Node{Kind: Comment, Value: string(token)})
	case xml.ProcInst:
		if token.Target != "xml" {
			p.open.Append(&Node{Kind: Instruction, Name: Name{Local: token.Target}, Value: string(token.Inst)})
		}
	}
	return err
}

func (p *parser) addText(text []byte) error {
	if p.open.Kind != Document {
		p.text = append(p.text, text...)
	} else if strings.TrimSpace(string(text)) != "" {
		return errors.New("there is text outside the root element")
	}
	return nil
}

var attrSpace = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

// normalizeAttrs turns literal line breaks and tabs in attribute values into
// spaces, as XML requires and encoding/xml omits. Escaped ones stay.
func normalizeAttrs(tag xml.StartElement, source string) xml.StartElement {
	if len(tag.Attr) == 0 || !strings.ContainsAny(source, "\r\n\t") {
		return tag
	}
	token, _ := xml.NewDecoder(strings.NewReader(attrSpace.Replace(source))).RawToken()
	if normalized, ok := token.(xml.StartElement); ok {
		return normalized
	}
	return tag
}

func (p *parser) start(tag xml.StartElement, line int) error {
	if p.depth++; p.depth > MaxDepth {
		return fmt.Errorf("elements nest more than %d deep", MaxDepth)
	}
	if p.open.Kind == Document && p.open.FirstElement() != nil {
		return errors.New("there is more than one root element")
	}
	element := &Node{Kind: Element, Name: Name{Local: tag.Name.Local}, Prefix: tag.Name.Space, Line: line}
	p.open.Append(element)
	p.open = element
	for _, attr := range tag.Attr {
		switch {
		case attr.Name.Space == "xmlns":
			element.Namespaces = append(element.Namespaces, Binding{attr.Name.Local, attr.Value})
		case attr.Name == xml.Name{Local: "xmlns"}:
			element.Namespaces = append(element.Namespaces, Binding{"", attr.Value})
		default:
			element.Attrs = append(element.Attrs, &Node{
				Kind: Attribute, Name: Name{Local: attr.Name.Local}, Prefix: attr.Name.Space, Value: attr.Value, Parent: element,
			})
		}
	}
	return resolveNames(element)
}

func resolveNames(element *Node) error {
	if err := resolveName(element); err != nil {
		return err
	}
	seen := make(map[Name]bool, len(element.Attrs))
	for _, attr := range element.Attrs {
		if attr.Prefix != "" {
			if err := resolveName(attr); err != nil {
				return err
			}
		}
		if seen[attr.Name] {
			return fmt.Errorf("the attribute %s is given twice", attr.QName())
		}
		seen[attr.Name] = true
	}
	return nil
}

func resolveName(n *Node) error {
	uri, ok := n.Resolve(n.Prefix)
	if !ok {
		return fmt.Errorf("the prefix of %s is not declared", n.QName())
	}
	n.Name.Space = uri
	return nil
}

func (p *parser) end(tag xml.EndElement) error {
	if p.depth == 0 {
		return fmt.Errorf("</%s> closes nothing", tag.Name.Local)
	}
	if tag.Name != (xml.Name{Space: p.open.Prefix, Local: p.open.Name.Local}) {
		return fmt.Errorf("<%s> of line %d is closed by </%s>", p.open.QName(), p.open.Line, tag.Name.Local)
	}
	p.depth--
	p.open = p.open.Parent
	return nil
}
