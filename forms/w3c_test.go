//go:build xsdtests

package forms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ketch/forms"
	"ketch/forms/jsondata"
	"ketch/internal/dom"
	"ketch/internal/xsd"
)

// TestW3CInstancesComeBackUnchanged needs XSDTESTS to name a copy of github.com/w3c/xsdtests.
// It takes each instance that libxml2 accepts under a schema of one file.
func TestW3CInstancesComeBackUnchanged(t *testing.T) {
	sets, _ := filepath.Glob(filepath.Join(os.Getenv("XSDTESTS"), "*Meta", "*.*"))
	var checked, asXML int
	for _, set := range sets {
		linked := func(n *dom.Node) (string, *dom.Node) {
			href, _ := n.LookupAttr(dom.Name{Space: "http://www.w3.org/1999/xlink", Local: "href"})
			return href, readXML(filepath.Join(filepath.Dir(set), href))
		}
		for group := range readXML(set).All("testGroup") {
			_, schema := linked(group.Child("schemaTest").Child("schemaDocument"))
			if schema == nil || group.Child("instanceTest") == nil || group.Child("schemaTest").Child("expected").Attr("validity") != "valid" {
				continue
			}
			types, err := xsd.NewLibrary(schema)
			for test := range group.All("instanceTest") {
				name, instance := linked(test.Child("instanceDocument"))
				if err != nil || instance == nil || test.Child("expected").Attr("validity") != "valid" {
					continue
				}
				variable, input := xsd.Declaration{Element: instance.Name.Local}, dom.NewElement("Task", instance)
				if types.Record(variable).Validate(input) != nil {
					continue
				}
				checked++
				t.Run(filepath.Base(name), func(t *testing.T) {
					v := open(t, must(forms.Compile(types, "Task", []forms.Parameter{{Declaration: variable}}, nil))(t), input)
					if strings.Contains(v.html(), `class="markup"`) {
						asXML++
					}
					expect(t, significant(must(v.post().sheet.Output())(t)), significant(input))
					must(jsondata.Decode(types, variable, must(jsondata.Encode(types, variable, instance))(t)))(t)
				})
			}
		}
	}
	t.Logf("%d instances, %d of them with an XML box", checked, asXML)
	if checked == 0 {
		t.Fatal("XSDTESTS names no copy of the suite")
	}
}

func readXML(path string) *dom.Node {
	file, _ := os.ReadFile(path)
	root, _ := dom.ParseFile(file)
	return root
}

// significant leaves out comments, the order of attributes and white space between elements.
func significant(n *dom.Node) string {
	var parts []string
	for _, attr := range n.Attrs {
		parts = append(parts, fmt.Sprintf("%v=%q", attr.Name, attr.Value))
	}
	slices.Sort(parts)
	for child := range n.Elements() {
		parts = append(parts, significant(child))
	}
	if n.FirstElement() == nil && n.TrimmedText() != "" {
		parts = append(parts, fmt.Sprintf("%q", n.Text()))
	}
	return fmt.Sprint(n.Name, parts)
}
