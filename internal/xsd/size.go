package xsd

import (
	"fmt"
	"slices"
	"strings"

	"ketch/internal/dom"
)

// MaxParts is how many parts one definition may have once the groups and
// member types that it refers to are written out. A few lines in which each
// group holds the one before twice would otherwise occupy libxml2 for ever.
const MaxParts = 10_000

func checkSize(schema *dom.Node) error {
	s := sizes{definitions: index(schema), known: map[*dom.Node]int{}}
	for definition := range schema.Elements() {
		if s.of(definition) > MaxParts {
			return &CompileError{definition.Line, fmt.Sprintf(
				"%s has more than %d parts once its groups are written out", definition.Attr("name"), MaxParts)}
		}
	}
	return nil
}

type sizes struct {
	definitions map[symbol]*dom.Node
	known       map[*dom.Node]int
}

func (s sizes) of(n *dom.Node) int {
	if size, ok := s.known[n]; ok || n == nil || n.Name.Local == "annotation" || n.Name.Local == "enumeration" {
		return size
	}
	s.known[n] = 0 // a circle adds nothing
	size := 1
	if n.Name.Local == "group" {
		size += s.of(s.definitions[symbol{"group", localPart(n.Attr("ref"))}])
	}
	for _, name := range typeReferences(n) {
		size += s.of(s.definitions[symbol{"type", localPart(name)}])
	}
	for child := range n.Elements() {
		size += s.of(child)
	}
	s.known[n] = min(size, MaxParts+1)
	return s.known[n]
}

// countOutsideSubstitutions moves the bounds of a reference to a substitution
// group onto a sequence around it, which means the same. libxml2 would write
// out each occurrence, and can then take exponential time over the result.
func countOutsideSubstitutions(schema *dom.Node) {
	heads := map[string]bool{}
	for element := range schema.All("element") {
		heads[localPart(element.Attr("substitutionGroup"))] = true
	}
	var references []*dom.Node
	walk(schema, func(n *dom.Node) {
		if ref := n.Attr("ref"); n.Name.Local == "element" && ref != "" && heads[localPart(ref)] && occurs(n, "maxOccurs") > 1 {
			references = append(references, n)
		}
	})
	for _, n := range references {
		reference := n.Clone()
		isBound := func(attr *dom.Node) bool { return strings.HasSuffix(attr.Name.Local, "Occurs") }
		reference.Attrs = slices.DeleteFunc(reference.Attrs, isBound)
		n.Attrs = slices.DeleteFunc(n.Attrs, func(attr *dom.Node) bool { return !isBound(attr) })
		n.Name.Local, n.Children = "sequence", nil
		n.Append(reference)
	}
}
