package xsd

import (
	"regexp"

	"ketch/internal/dom"
)

// What libxml2 2.9 spends on the parts of a schema that cost more than their length, in rough nanoseconds.
const (
	perOptionalTriple = 3   // it joins each optional member to all that may follow, and searches those joins for each
	perMemberPair     = 200 // this weight is for memory: a content model becomes a square table
	perValuePair      = 30  // each value of an enumeration is looked for among its base's
)

var optionalPart = regexp.MustCompile(`[?*]|\{0|[(|][|)]`)

// effort estimates the work that one node adds, and says how to lessen it.
func (h hazards) effort(n *dom.Node) (work float64, advice string) {
	switch n.Name.Local {
	case "complexType":
		c := h.content(n)
		optional, wide := perOptionalTriple*c.skips*c.skippable*c.skippable, perMemberPair*c.members*c.members
		if optional > wide {
			return optional + wide, "put the optional members of this type in xs:all, or in elements of their own"
		}
		return optional + wide, "put the members of this type in elements of their own"
	case "element":
		return perMemberPair * (h.substitutable(n) - 1), "shorten its substitution groups"
	case "restriction":
		if own := ownValues(n); own > 0 {
			return perValuePair * own * (h.values(n) - own), "let this enumeration restrict a built-in type"
		}
	case "pattern":
		optional := float64(len(optionalPart.FindAllStringIndex(n.Attr("value"), -1)))
		return perOptionalTriple * optional * optional * optional, "give this pattern fewer optional parts"
	}
	return 0, ""
}

// content describes a content model with its groups and bases written out.
type content struct {
	members   float64 // elements and attributes
	skippable float64 // the elements that can be passed over
	skips     float64 // the most particles that can be passed over on one way through
	emptiable bool
}

func (h hazards) content(n *dom.Node) content {
	if c, known := h.contents[n]; known || n == nil {
		return c
	}
	h.contents[n] = content{} // a circle adds nothing
	var c content
	switch n.Name.Local {
	case "annotation", "simpleType", "enumeration":
		return content{emptiable: true}
	case "attribute":
		c = content{members: 1, emptiable: true}
	case "element", "any":
		c.members = h.substitutable(h.lookup("element", n.Attr("ref")))
	case "choice":
		for child := range n.Elements() {
			branch := h.content(child)
			c = content{c.members + branch.members, c.skippable + branch.skippable, max(c.skips, branch.skips), c.emptiable || branch.emptiable}
		}
	default:
		c = h.inTurn(n)
	}
	switch {
	case n.Name.Local == "all": // it is counted, and not joined
		c.skippable, c.skips = 0, 0
	case occurs(n, "minOccurs") == 0:
		c.skippable, c.skips, c.emptiable = c.members, max(c.skips, 1), true
	case n.Name.Local == "choice" && c.emptiable:
		c.skippable = c.members
	}
	h.contents[n] = c
	return c
}

// inTurn is the content of what a node refers to, followed by that of each of its children.
func (h hazards) inTurn(n *dom.Node) content {
	c := content{emptiable: true}
	add := func(part *dom.Node) {
		if part != nil {
			next := h.content(part)
			c = content{c.members + next.members, c.skippable + next.skippable, c.skips + next.skips, c.emptiable && next.emptiable}
		}
	}
	if isGroup(n) {
		add(h.lookup(n.Name.Local, n.Attr("ref")))
	} else if n.Name.Local == "extension" {
		add(h.lookup("type", n.Attr("base")))
	}
	for child := range n.Elements() {
		add(child)
	}
	return c
}

// substitutable counts an element and all that may stand in its place.
func (h hazards) substitutable(head *dom.Node) float64 {
	if len(h.substitutes[head]) == 0 {
		return 1
	}
	if count, known := h.counts[head]; known {
		return count
	}
	h.counts[head] = 0
	count := 1.0
	for _, member := range h.substitutes[head] {
		count += h.substitutable(member)
	}
	h.counts[head] = count
	return count
}

// values counts the enumerated values of a simple type, and of those that it is built from.
func (h hazards) values(n *dom.Node) float64 {
	if count, known := h.counts[n]; known || n == nil {
		return count
	}
	h.counts[n] = 0
	count := ownValues(n)
	for _, name := range typeReferences(n) {
		count += h.values(h.lookup("type", name))
	}
	for child := range n.Elements() {
		if child.Name.Local != "enumeration" {
			count += h.values(child)
		}
	}
	h.counts[n] = count
	return count
}

func ownValues(n *dom.Node) (count float64) {
	for range n.All("enumeration") {
		count++
	}
	return count
}
