package xsd

import (
	"slices"
	"strings"
	"sync"

	"ketch/internal/dom"
)

// Library holds the named types and elements of one specification, and YAWL's
// own types. It is safe for concurrent use.
type Library struct {
	schema      *dom.Node
	target      string
	definitions map[symbol]*dom.Node
	adopted     map[string]*dom.Node // those of YAWL's types that the schema does not redefine
	records     sync.Map             // by their fields
	resolver    *resolver
}

// symbol names a top-level definition. Simple and complex types share the kind "type".
type symbol struct{ kind, name string }

// NewLibrary compiles an xs:schema element, which may be part of a larger
// document, or nil for none. Its error is a *CompileError.
func NewLibrary(schema *dom.Node) (*Library, error) {
	l := &Library{schema: detach(schema), adopted: map[string]*dom.Node{}}
	if err := seal(l.schema); err != nil {
		return nil, err
	}
	l.target = l.schema.Attr("targetNamespace")
	l.definitions, l.resolver = index(l.schema), newResolver(l)
	l.adoptYAWLTypes()
	if l.schema.FirstElement() != nil {
		if _, err := compile(l.Schema()); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func index(schema *dom.Node) map[symbol]*dom.Node {
	definitions := map[symbol]*dom.Node{}
	for definition := range schema.Elements() {
		kind := definition.Name.Local
		if kind == "simpleType" || kind == "complexType" {
			kind = "type"
		}
		if name := trimSpace(definition.Attr("name")); name != "" {
			definitions[symbol{kind, name}] = definition
		}
	}
	return definitions
}

// detach copies a schema with the prefixes that its ancestors declare. Their
// default namespace stays behind: it is the specification's, not the types'.
func detach(schema *dom.Node) *dom.Node {
	if schema == nil {
		return schemaElement("schema")
	}
	detached := schema.Clone()
	for outer := schema.Parent; outer != nil; outer = outer.Parent {
		for _, binding := range outer.Namespaces {
			declared := slices.ContainsFunc(detached.Namespaces, func(b dom.Binding) bool { return b.Prefix == binding.Prefix })
			if !declared && (binding.Prefix != "" || schema.Prefix == "") {
				detached.Namespaces = append(detached.Namespaces, binding)
			}
		}
	}
	return detached
}

// schemaElement returns an element of XML Schema, with attributes as names and values in turn.
func schemaElement(local string, attrs ...string) *dom.Node {
	element := &dom.Node{Kind: dom.Element, Name: dom.Name{Space: Namespace, Local: local}, Prefix: "xs"}
	for pair := range slices.Chunk(attrs, 2) {
		element.SetAttr(pair[0], pair[1])
	}
	return element
}

func localPart(qname string) string { return trimSpace(qname[strings.IndexByte(qname, ':')+1:]) }

// HasType reports whether the schema or YAWL defines a type. See also IsBuiltin.
func (l *Library) HasType(name string) bool { return l.definitions[symbol{"type", name}] != nil }

// HasElement reports whether the schema declares a global element.
func (l *Library) HasElement(name string) bool { return l.definitions[symbol{"element", name}] != nil }

// IsFlag reports whether a named type is complex and has no content, so that
// all that an element of it tells is whether it is present.
func (l *Library) IsFlag(typeName string) bool {
	definition := l.definitions[symbol{"type", typeName}]
	if definition == nil || definition.Name.Local != "complexType" || definition.Attr("mixed") == "true" {
		return false
	}
	for child := range definition.Elements() {
		if child.Name.Local != "annotation" {
			return false
		}
	}
	return true
}

// Schema returns a copy of the schema that stands alone: it has its prefixes,
// and those of YAWL's types that it uses.
func (l *Library) Schema() *dom.Node {
	schema := l.schema.Clone()
	l.addYAWLTypes(schema)
	return schema
}
