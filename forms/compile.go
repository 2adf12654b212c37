package forms

import (
	"cmp"
	"maps"
	"strconv"

	"ketch/internal/xsd"
)

type compiler struct {
	contents   map[contentKey]*content
	deferrable []*Field // branches, and content that may be nil
}

type contentKey struct {
	of       *xsd.Type
	under    inherited
	nillable bool
}

// steps gives each field within one element a name of its own.
type steps map[string]int

func (s steps) next(name string) string {
	if s[name]++; s[name] > 1 {
		return name + "~" + strconv.Itoa(s[name])
	}
	return name
}

// finish defers the fields that are large or recursive, now that all are known.
func (c *compiler) finish() {
	var large []*Field
	for _, branch := range c.deferrable {
		if branch.blankSize(largestOpenBranch) > largestOpenBranch {
			large = append(large, branch)
		}
	}
	for _, branch := range large {
		branch.onDemand = true
	}
}

func newField(kind Kind, name string, outer inherited, annotations ...xsd.Annotation) *Field {
	f := &Field{Kind: kind}
	attributes := map[string]string{}
	for _, annotation := range annotations {
		maps.Copy(attributes, annotation.AppInfo)
		f.Help = cmp.Or(annotation.Documentation, f.Help)
	}
	f.settings = readSettings(attributes, outer)
	f.Look = readLook(attributes, f.settings.style)
	f.label = compileText(cmp.Or(caption(attributes["label"]), Readable(name)))
	return f
}

func (c *compiler) particle(p *xsd.Particle, outer inherited, names steps) *Field {
	switch p.Term {
	case xsd.ElementTerm:
		return c.element(p, outer, names)
	case xsd.Wildcard:
		f := newField(Markup, "other content", outer, p.Annotation)
		f.step, f.admits, f.optional, f.max = names.next("~any"), p.Admits, p.Min == 0, p.Max
		return f
	}
	f := newField(Group, p.Name, outer, p.Annotation)
	f.inOrder, f.content = p.Term != xsd.All, &content{}
	inner := names
	if p.Max > 1 {
		inner = steps{}
	}
	if p.Term == xsd.Choice {
		f.Kind, f.step = Choice, inner.next("~choice")
	}
	for _, member := range p.Members {
		f.content.fields = append(f.content.fields, c.particle(member, f.settings.inherited, inner))
	}
	if f.Kind == Choice {
		c.deferrable = append(c.deferrable, f.content.fields...)
	}
	switch {
	case p.Max == 1 && (p.Min == 1 || f.Kind == Choice):
		f.optional = p.Min == 0
		return f
	case f.emptiable():
		return listOf(f, names.next("~group"), 0, p.Max)
	}
	return listOf(f, names.next("~group"), p.Min, p.Max)
}

// listOf wraps a field, from which it takes over the caption and all that is shown around it.
func listOf(row *Field, step string, least, most int) *Field {
	list := &Field{Kind: List, Help: row.Help, Look: row.Look, label: row.label, step: step, settings: row.settings, row: row, min: least, max: most}
	if row.settings.mandatory {
		list.min = max(least, 1)
	}
	if row.role != anonymous {
		row.step = ""
	}
	row.Help, row.Look, row.settings.above, row.settings.below = "", Look{Style: row.Look.Style}, text{}, text{}
	return list
}

func (c *compiler) element(p *xsd.Particle, outer inherited, names steps) *Field {
	declared, t := p.Element, p.Element.Type
	f := newField(Group, declared.Name.Local, outer, t.Annotation, p.Annotation, declared.Annotation)
	f.role, f.declared, f.inOrder, f.step = anElement, declared, true, names.next(declared.Name.Local)
	switch {
	case t == xsd.AnyType, t.Text != nil && len(t.Attributes) == 0 && !t.Abstract:
		f.Kind, f.value = Value, newValueType(cmp.Or(t.Text, xsd.Builtin("string")), f.settings)
	case t.Abstract:
		f.Kind = Markup
	case t.IsEmpty():
		f.Kind = Flag
	case isDocument(t):
		f.Kind = Document
	default:
		f.content = c.contentOf(f)
	}
	if p.Max > 1 || p.Min == 0 && f.Kind == Group {
		return listOf(f, f.step, p.Min, p.Max)
	}
	f.optional = p.Min == 0
	return f
}

func isDocument(t *xsd.Type) bool {
	if t.Name != "YDocumentType" || t.Content == nil || len(t.Content.Members) != 2 {
		return false
	}
	id, name := t.Content.Members[0].Element, t.Content.Members[1].Element
	return id != nil && name != nil && id.Name.Local == "id" && name.Name.Local == "name"
}

func (c *compiler) contentOf(f *Field) *content {
	t, outer := f.declared.Type, f.settings.inherited
	key := contentKey{t, outer, f.declared.Nillable}
	if known := c.contents[key]; known != nil {
		return known
	}
	inside, names := &content{}, steps{}
	switch {
	case t.Text != nil:
		value := newField(Value, "value", outer)
		value.role, value.declared, value.value = theContent, f.declared, newValueType(t.Text, f.settings)
		inside.fields = append(inside.fields, value)
	case t.Mixed:
		markup := newField(Markup, "content", outer)
		markup.role, markup.declared = theContent, f.declared
		inside.fields, c.contents[key] = append(inside.fields, markup), inside
		if t.Content != nil { // only so that their protection is known
			markup.content = &content{[]*Field{c.particle(t.Content, outer, steps{})}}
		}
	default:
		c.contents[key] = inside
	}
	for _, attribute := range t.Attributes {
		value := newField(Value, attribute.Name.Local, outer, attribute.Type.Annotation, attribute.Annotation)
		value.role, value.declared, value.optional = anAttribute, attribute, !attribute.Required
		value.step, value.value = names.next("@"+attribute.Name.Local), newValueType(attribute.Type.Text, value.settings)
		inside.fields = append(inside.fields, value)
	}
	if t.Content != nil && !t.Mixed {
		children := c.particle(t.Content, outer, names)
		if t.Name == "YTimerType" {
			children.elements(narrowExpiry)
		}
		if f.declared.Nillable {
			children = c.orNil(children, outer)
		}
		inside.fields = append(inside.fields, children)
	}
	return inside
}

// orNil lets all the child elements be taken away, which makes their parent nil.
func (c *compiler) orNil(children *Field, outer inherited) *Field {
	row := newField(Group, "", outer)
	row.inOrder, row.content = true, &content{[]*Field{children}}
	list := listOf(row, "~details", 0, 1)
	list.nilled, list.label = true, compileText("Details")
	c.deferrable = append(c.deferrable, list)
	return list
}
