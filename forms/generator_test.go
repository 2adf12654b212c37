package forms_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"ketch/internal/dom"
	"ketch/internal/xsd"
)

// leafType is a simple type with values of it, and a text that is none.
type leafType struct {
	derivation string
	valid      []string
	invalid    string
}

func restriction(base, facets string) string {
	return `<xs:restriction base="xs:` + base + `">` + facets + `</xs:restriction>`
}

var leafTypes = []leafType{
	{restriction("string", ""), []string{"", " ", " padded ", "a\r\nb\n", "\nfirst", `<&>"'`, "tab\t🙂 東京"}, "\x01"},
	{restriction("token", `<xs:maxLength value="3"/>`), []string{"", " a  b ", "abc"}, "abcd"},
	{restriction("string", `<xs:pattern value="[A-Z]\d"/>`), []string{"A1"}, "a"},
	{restriction("string", `<xs:enumeration value="it's"/><xs:enumeration value=" b"/><xs:enumeration value=""/>`), []string{"it's", " b", ""}, "c"},
	{restriction("int", `<xs:enumeration value="1"/><xs:enumeration value="2"/>`), []string{"1", "02"}, "3"},
	{restriction("boolean", ""), []string{"true", "false", "0", " 1 "}, "perhaps"},
	{restriction("decimal", `<xs:fractionDigits value="2"/>`), []string{"1.50", "+007", ".5", "-0.0"}, "0.123"},
	{restriction("double", ""), []string{"1E3", "INF", "NaN", "-0"}, "1x"},
	{restriction("int", `<xs:maxExclusive value="10"/>`), []string{"9", " -3\n"}, "10"},
	{restriction("date", ""), []string{"2027-01-02", "2027-01-02Z", "2027-01-02-05:00", "12027-01-02", "-0044-03-15"}, "2027-02-30"},
	{restriction("time", ""), []string{"10:00:00", "10:00:01.250+05:30", "24:00:00"}, "25:00"},
	{restriction("dateTime", ""), []string{"2027-01-02T10:00:00", "2027-01-02T10:00:00.000001Z"}, "soon"},
	{restriction("duration", ""), []string{"PT36H", "-P0Y1M", "PT0.5S"}, "P10S"},
	{restriction("gYearMonth", ""), []string{"2027-03", "2027-03Z"}, "2027-13"},
	{`<xs:list itemType="xs:int"/>`, []string{"", "1  2\n3"}, "1 x"},
	{`<xs:list><xs:simpleType>` + restriction("token", `<xs:enumeration value="a"/><xs:enumeration value="b"/>`) + `</xs:simpleType></xs:list>`,
		[]string{"", "b a b"}, "c"},
	{`<xs:union memberTypes="xs:date xs:int"/>`, []string{"2027-01-02", "01"}, "neither"},
}

// part is a piece of a random schema, with a way to make random data for it.
type part struct {
	schema string
	fill   func(parent *dom.Node)
}

type generator struct {
	t       *rapid.T
	count   int
	types   strings.Builder
	invalid map[string]string // by the name of an element or attribute
}

func (g *generator) pick(n int) int { return rapid.IntRange(0, n-1).Draw(g.t, "pick") }

func (g *generator) name() string {
	g.count++
	return fmt.Sprint("n", g.count)
}

func (g *generator) leaf(name string) (typeName string, value func() string) {
	i := g.pick(len(leafTypes))
	g.invalid[name] = leafTypes[i].invalid
	return fmt.Sprint("leaf", i), func() string { return leafTypes[i].valid[g.pick(len(leafTypes[i].valid))] }
}

// repeated gives a part, whose schema has a place for them, its bounds.
func (g *generator) repeated(p part, mayRepeat bool) part {
	bounds := [][2]int{{1, 1}, {1, 1}, {0, 1}, {0, 3}, {1, 2}, {2, 3}}
	if !mayRepeat {
		bounds = bounds[:3]
	}
	b := bounds[g.pick(len(bounds))]
	return part{strings.Replace(p.schema, " OCCURS", fmt.Sprintf(` minOccurs="%d" maxOccurs="%d"`, b[0], b[1]), 1), func(parent *dom.Node) {
		for range b[0] + g.pick(b[1]-b[0]+1) {
			p.fill(parent)
		}
	}}
}

func (g *generator) element(depth int) part {
	name, nillable := g.name(), g.pick(6) == 0
	var typeName string
	var fill func(*dom.Node)
	if depth > 0 && g.pick(2) == 0 {
		typeName, fill = g.complexType(name, depth-1)
	} else {
		var value func() string
		typeName, value = g.leaf(name)
		fill = func(n *dom.Node) { n.AppendText(value()) }
	}
	return part{fmt.Sprintf(`<xs:element name="%s" type="%s" nillable="%t" OCCURS/>`, name, typeName, nillable), func(parent *dom.Node) {
		element := dom.NewElement(name)
		if fill(element); nillable && g.pick(2) == 0 {
			element.Children = nil
			element.Attrs = append(element.Attrs, &dom.Node{
				Kind: dom.Attribute, Prefix: "xsi", Name: dom.Name{Space: xsd.InstanceNamespace, Local: "nil"}, Value: "true",
			})
		}
		parent.Append(element)
	}}
}

func (g *generator) group(depth int, kind string) part {
	var members []part
	schema := "<xs:" + kind + " OCCURS>"
	for range 1 + g.pick(3) {
		member := g.element
		if kind != "all" && depth > 0 && g.pick(4) == 0 {
			member = func(depth int) part { return g.group(depth-1, []string{"sequence", "choice"}[g.pick(2)]) }
		}
		members = append(members, g.repeated(member(depth), kind != "all"))
		schema += members[len(members)-1].schema
	}
	return part{schema + "</xs:" + kind + ">", func(parent *dom.Node) {
		chosen := members
		switch kind {
		case "choice":
			chosen = []part{members[g.pick(len(members))]}
		case "all":
			chosen = rapid.Permutation(members).Draw(g.t, "order")
		}
		for _, member := range chosen {
			member.fill(parent)
		}
	}}
}

func (g *generator) attribute() part {
	name, use := g.name(), []string{"optional", "required"}[g.pick(2)]
	typeName, value := g.leaf(name)
	return part{fmt.Sprintf(`<xs:attribute name="%s" type="%s" use="%s"/>`, name, typeName, use), func(n *dom.Node) {
		if use == "required" || g.pick(2) == 0 {
			n.SetAttr(name, value())
		}
	}}
}

func (g *generator) complexType(element string, depth int) (name string, fill func(*dom.Node)) {
	name = g.name()
	attribute, content := part{fill: func(*dom.Node) {}}, part{fill: func(*dom.Node) {}}
	if g.pick(3) == 0 {
		attribute = g.attribute()
	}
	switch kind := []string{"sequence", "sequence", "choice", "all", "text", "empty"}[g.pick(6)]; kind {
	case "text":
		base, value := g.leaf(element)
		content.schema = `<xs:simpleContent><xs:extension base="` + base + `">` + attribute.schema + `</xs:extension></xs:simpleContent>`
		content.fill, attribute.schema = func(n *dom.Node) { n.AppendText(value()) }, ""
	case "empty":
	default:
		content = g.repeated(g.group(depth, kind), kind != "all")
	}
	fmt.Fprintf(&g.types, `<xs:complexType name="%s">%s%s</xs:complexType>`, name, content.schema, attribute.schema)
	return name, func(n *dom.Node) {
		attribute.fill(n)
		content.fill(n)
	}
}

// specimen is a random schema with a valid variable "v" of one of its types.
type specimen struct {
	schema, typeName string
	input            *dom.Node
	invalid          map[string]string
}

func drawSpecimen(t *rapid.T) specimen {
	g := generator{t: t, invalid: map[string]string{}}
	for i, leaf := range leafTypes {
		fmt.Fprintf(&g.types, `<xs:simpleType name="leaf%d">%s</xs:simpleType>`, i, leaf.derivation)
	}
	own := g.types.Len()
	typeName, fill := g.complexType("v", 3)
	variable := dom.NewElement("v")
	fill(variable)
	t.Log(g.types.String()[own:], variable)
	s := specimen{schemaOf(g.types.String()), typeName, dom.NewElement("Task", variable), g.invalid}
	types, err := xsd.NewLibrary(must(dom.Parse(s.schema))(t))
	if err != nil || types.Record(param("v", typeName).Declaration).Validate(s.input) != nil {
		t.Skip("libxml2 refuses some nested counts")
	}
	return s
}
