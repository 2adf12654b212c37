package xquery

import (
	"slices"
	"strings"

	"ketch/internal/dom"
)

const (
	xsNamespace   = "http://www.w3.org/2001/XMLSchema"
	fnNamespace   = "http://www.w3.org/2005/xpath-functions"
	mathNamespace = fnNamespace + "/math"

	codepointCollation = fnNamespace + "/collation/codepoint"
)

var predeclared = map[string]string{
	"":      "",
	"xml":   dom.XMLNamespace,
	"xs":    xsNamespace,
	"xsi":   xsNamespace + "-instance",
	"fn":    fnNamespace,
	"math":  mathNamespace,
	"map":   fnNamespace + "/map",
	"array": fnNamespace + "/array",
	"local": "http://www.w3.org/2005/xquery-local-functions",
}

// namespaces are those that the enclosing element constructors declare, with
// each prefix once. A value is never changed, because queries share it.
type namespaces []dom.Binding

const maxNamespaces = 100

func (scope namespaces) index(prefix string) int {
	return slices.IndexFunc(scope, func(b dom.Binding) bool { return b.Prefix == prefix })
}

func (scope namespaces) lookup(prefix string) (uri string, ok bool) {
	if i := scope.index(prefix); i >= 0 {
		return scope[i].URI, true
	}
	uri, ok = predeclared[prefix]
	return uri, ok
}

func (scope namespaces) with(prefix, uri string) namespaces {
	if len(scope) >= maxNamespaces {
		panic(newError(limitCode, "an element has more than %d namespaces", maxNamespaces))
	}
	others := slices.DeleteFunc(slices.Clone(scope), func(b dom.Binding) bool { return b.Prefix == prefix })
	return slices.Clip(append(others, dom.Binding{Prefix: prefix, URI: uri}))
}

// resolve reads a name that the query has computed. The default namespace
// applies only if useDefault is set.
func (r *run) resolve(scope namespaces, written string, useDefault bool, invalidCode, undeclaredCode string) qname {
	r.spend(len(scope))
	name := splitName(trimSpace(written), invalidCode)
	if name.prefix != "" || useDefault {
		var declared bool
		if name.Space, declared = scope.lookup(name.prefix); !declared {
			panic(newError(undeclaredCode, "the prefix of %s is not declared", name))
		}
	}
	return name
}

func splitName(written, invalidCode string) qname {
	prefix, local, prefixed := strings.Cut(written, ":")
	if !prefixed {
		prefix, local = "", written
	}
	if !dom.IsName(local) || prefixed && !dom.IsName(prefix) {
		panic(newError(invalidCode, "%.60q is not a valid name", written))
	}
	return qname{dom.Name{Local: local}, prefix}
}

func isSpace(c rune) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func trimSpace(s string) string { return strings.TrimFunc(s, isSpace) }

func normalizeSpace(s string) string { return strings.Join(strings.FieldsFunc(s, isSpace), " ") }
