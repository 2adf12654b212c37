package xsd

import (
	_ "embed"
	"sync"

	"ketch/internal/dom"
)

//go:embed yawl.xsd
var yawlSchema string

var yawlTypes = sync.OnceValue(func() map[string]*dom.Node {
	schema, err := dom.Parse(yawlSchema)
	if err != nil {
		panic(err)
	}
	types := map[string]*dom.Node{}
	for definition := range schema.Elements() {
		types[definition.Attr("name")] = definition
	}
	return types
})

// adoptYAWLTypes copies YAWL's types into the library, but for those it defines itself.
func (l *Library) adoptYAWLTypes() {
	for name, definition := range yawlTypes() {
		if l.definitions[symbol{"type", name}] == nil {
			adopted := l.own(definition.Clone())
			l.definitions[symbol{"type", name}] = adopted
			l.adopted[name] = adopted
		}
	}
}

// own makes a generated definition mean the same whatever prefixes and
// defaults the library's schema has.
func (l *Library) own(definition *dom.Node) *dom.Node {
	definition.Namespaces = []dom.Binding{{Prefix: "xs", URI: Namespace}, {URI: l.target}}
	walk(definition, func(n *dom.Node) {
		n.Line = 0
		if l.target != "" && n != definition && n.Name.Local == "element" && n.Attr("name") != "" {
			n.SetAttr("form", "unqualified")
		}
	})
	return definition
}

// addYAWLTypes appends to a schema those of YAWL's types that it refers to.
func (l *Library) addYAWLTypes(schema *dom.Node) {
	added := map[string]bool{}
	var add func(n *dom.Node)
	add = func(n *dom.Node) {
		for _, name := range []string{localPart(n.Attr("type")), localPart(n.Attr("base"))} {
			if l.adopted[name] != nil && !added[name] {
				added[name] = true
				schema.Append(l.adopted[name].Clone())
				walk(l.adopted[name], add)
			}
		}
	}
	walk(schema, add)
}

func walk(n *dom.Node, visit func(*dom.Node)) {
	if n.Kind == dom.Element {
		visit(n)
	}
	for child := range n.Elements() {
		walk(child, visit)
	}
}
