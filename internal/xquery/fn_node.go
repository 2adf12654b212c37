package xquery

import (
	"ketch/internal/dom"
)

var nodeFunctions = functions{
	"name":          namePart(xsString, (*dom.Node).QName),
	"local-name":    namePart(xsString, func(n *dom.Node) string { return n.Name.Local }),
	"namespace-uri": namePart(xsAnyURI, func(n *dom.Node) string { return n.Name.Space }),
	"node-name":     mapping(nodeName, maybeNode).orOn(implicitItem),
	"root":          mapping(func(r *run, n node, _ arguments) Item { return node{r.root(n.Node)} }, maybeNode).orOn(implicitItem),
	"has-children":  predicateOn(hasChildren, maybeNode).orOn(implicitItem),

	"QName":                    define(newQName, maybeString, one(xsString)),
	"local-name-from-QName":    mapping(func(_ *run, q qname, _ arguments) Item { return str(q.Local) }, maybe(xsQName)),
	"namespace-uri-from-QName": mapping(func(_ *run, q qname, _ arguments) Item { return text{q.Space, xsAnyURI} }, maybe(xsQName)),
	"prefix-from-QName":        mapping(prefixFromQName, maybe(xsQName)),
}

func namePart(typ atomicType, part func(*dom.Node) string) function {
	return define(func(_ *run, args arguments) Sequence {
		if len(args[0]) == 0 {
			return Sequence{text{"", typ}}
		}
		return Sequence{text{part(args[0][0].(node).Node), typ}}
	}, maybeNode).orOn(implicitItem)
}

func nodeName(_ *run, n node, _ arguments) Item {
	if n.Name.Local == "" {
		return nil
	}
	return qname{n.Name, n.Prefix}
}

func hasChildren(_ *run, args arguments) bool {
	return len(args[0]) > 0 && len(args[0][0].(node).Children) > 0
}

func newQName(_ *run, args arguments) Sequence {
	name := splitName(args.text(1), "FOCA0002")
	if name.Space = args.text(0); name.Space == "" && name.prefix != "" {
		panic(newError("FOCA0002", "%s has a prefix but no namespace", name))
	}
	return Sequence{name}
}

func prefixFromQName(_ *run, q qname, _ arguments) Item {
	if q.prefix == "" {
		return nil
	}
	return str(q.prefix)
}
