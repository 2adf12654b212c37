package jsondata_test

import (
	"encoding/json"
	"errors"
	"testing"

	"ketch/forms/jsondata"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/internal/xsd"
)

func library(t testing.TB) *xsd.Library {
	schema, _ := dom.Parse(`<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
<xs:complexType name="Order"><xs:sequence>
  <xs:element name="price" maxOccurs="9"><xs:complexType><xs:simpleContent>
    <xs:extension base="xs:decimal"><xs:attribute name="currency"/></xs:extension></xs:simpleContent></xs:complexType></xs:element>
  <xs:element name="note" type="xs:string" minOccurs="0"/>
  <xs:element name="due" type="xs:date" minOccurs="0" nillable="true"/>
</xs:sequence></xs:complexType>
<xs:complexType name="Pairs"><xs:sequence maxOccurs="9"><xs:element name="k" type="xs:int"/><xs:element name="v" type="xs:int"/></xs:sequence></xs:complexType>
<xs:complexType name="Steps"><xs:choice maxOccurs="9"><xs:element name="a" type="xs:int"/><xs:element name="b" type="xs:int"/></xs:choice></xs:complexType>
<xs:simpleType name="Sizes"><xs:list itemType="xs:int"/></xs:simpleType>
<xs:simpleType name="Either"><xs:union memberTypes="xs:int xs:string"/></xs:simpleType>
</xs:schema>`)
	types, err := xsd.NewLibrary(schema)
	if err != nil {
		t.Fatal(err)
	}
	return types
}

func TestMapping(t *testing.T) {
	const both, toJSON, toXML = 0, 1, 2
	types := library(t)
	for _, test := range []struct {
		way                 int
		typeName, xml, json string
	}{
		{both, "decimal", "<v>12345678901234567890.1230</v>", "12345678901234567890.1230"},
		{toJSON, "decimal", "<v> +007. </v>", "7"},
		{toJSON, "decimal", "<v>-.5</v>", "-0.5"},
		{toXML, "decimal", "<v>1500</v>", "1.5e3"},
		{toXML, "int", "<v>30</v>", "30.0"},
		{both, "double", "<v>INF</v>", `"INF"`},
		{toJSON, "boolean", "<v>1</v>", "true"},
		{both, "int", "<v/>", "null"},
		{both, "string", "<v/>", `""`},
		{both, "string", "<v> 007 </v>", `" 007 "`},
		{both, "Sizes", "<v>1 2</v>", "[1,2]"},
		{both, "Either", "<v>1</v>", "1"},
		{both, "Either", "<v>x</v>", `"x"`},
		{both, "Order", `<v><price currency="EUR">1.50</price><due xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true"/></v>`,
			`{"due":null,"price":[{"#text":1.50,"@currency":"EUR"}]}`},
		{toXML, "Order", `<v><price>2</price></v>`, `{"note":null,"price":2}`},
		{both, "Pairs", "<v><k>1</k><v>2</v><k>3</k><v>4</v></v>", `{"k":[1,3],"v":[2,4]}`},
		{both, "Steps", "<v><b>1</b><a>2</a></v>", `{"#order":["b","a"],"a":[2],"b":[1]}`},
		{both, "YStringListType", "<v/>", `{"item":[]}`},
		{toXML, "YStringListType", "<v><item>a</item></v>", `["a"]`},
		{both, "", "<v>a<b/></v>", `{"#xml":"a\u003cb/\u003e"}`},
	} {
		variable := xsd.Declaration{Name: "v", Type: test.typeName}
		element, _ := dom.Parse(test.xml)
		if got, err := jsondata.Encode(types, variable, element); test.way != toXML && string(got) != test.json {
			t.Errorf("%s: got %s, %v; want %s", test.xml, got, err, test.json)
		}
		if got, err := jsondata.Decode(types, variable, []byte(test.json)); test.way != toJSON && got.String() != test.xml {
			t.Errorf("%s: got %s, %v; want %s", test.json, got, err, test.xml)
		}
	}
}

func TestRefusalsNameThePlace(t *testing.T) {
	variables := []xsd.Declaration{{Name: "order", Type: "Order"}, {Name: "steps", Type: "Steps"}}
	for input, want := range map[string]string{
		`{"odrer":1}`:                        `the data has no member "odrer": it has order, steps`,
		`{"order":1}`:                        "order must be an object",
		`{"order":{"price":[1,{"@cur":1}]}}`: `order.price[1] has no member "@cur": it has @currency, #text`,
		`{"order":{"note":[1]}}`:             "order.note must be a single value",
		`{"steps":{"a":[1],"#order":["b"]}}`: "steps.#order must name each child element once",
	} {
		var values map[string]json.RawMessage
		if err := json.Unmarshal([]byte(input), &values); err != nil {
			t.Fatal(err)
		}
		if _, err := jsondata.DecodeAll(library(t), variables, "data", values); !errors.Is(err, fault.ErrInvalid) || err.Error() != want {
			t.Errorf("%s: got %v, want %s", input, err, want)
		}
	}
}
