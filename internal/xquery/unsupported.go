package xquery

import (
	"regexp"
	"slices"
	"strings"
)

// construct is valid XQuery that Ketch lacks, known by the tokens that start it.
type construct struct {
	name   string
	starts [][]string
}

func lacking(name string, starts ...string) construct {
	c := construct{name: name}
	for _, start := range starts {
		c.starts = append(c.starts, strings.Fields(start))
	}
	return c
}

var (
	prologs = []construct{
		lacking("a prolog", "xquery version", "xquery encoding", "declare namespace", "declare variable", "declare function",
			"declare default", "declare boundary-space", "declare base-uri", "declare construction", "declare ordering",
			"declare copy-namespaces", "declare decimal-format", "declare option", "declare context", "declare %"),
		lacking("a module or an import", "module namespace", "import module", "import schema"),
	}
	windows          = lacking("a window clause", "for tumbling", "for sliding")
	unsupportedExprs = []construct{windows, lacking("typeswitch", "typeswitch ("), lacking("try and catch", "try {")}

	unsupportedClauses = []construct{
		windows, lacking("group by", "group by"), lacking("a count clause", "count $"), lacking("allowing empty", "allowing empty"),
	}
	unsupportedPrimaries = []construct{
		lacking("validate", "validate {", "validate lax", "validate strict", "validate type"),
		lacking("a pragma", "(#"),
		lacking("a string constructor", "``["),
		lacking("a map or an array", "map {", "array {", "[", "?"),
		lacking("a function as a value", "function (", "%"),
	}
	unsupportedPostfixes = []construct{lacking("a function as a value", "("), lacking("a map or an array", "?")}
	unsupportedItemTypes = []construct{
		lacking("this kind of test", "schema-element (", "schema-attribute (", "namespace-node (", "function (", "map (", "array (", "%"),
	}
)

func (p *parser) refuse(constructs []construct) {
	for _, c := range constructs {
		if slices.ContainsFunc(c.starts, func(tokens []string) bool { return p.peek(tokens...) }) {
			panic(unsupported(c.name))
		}
	}
}

// unsupportedFunctions are the standard ones that Ketch lacks.
var unsupportedFunctions = strings.Fields(`
	analyze-string apply base-uri collation-key default-language document-uri element-with-id filter fold-left fold-right
	for-each for-each-pair format-integer function-arity function-lookup function-name generate-id id idref
	json-to-xml nilled parse-ietf-date parse-json parse-xml parse-xml-fragment path random-number-generator resolve-uri serialize
	static-base-uri trace xml-to-json
	in-scope-prefixes innermost lang namespace-uri-for-prefix outermost resolve-QName`)

var externalFunctions = strings.Fields(`
	doc doc-available document collection uri-collection unparsed-text unparsed-text-lines unparsed-text-available json-doc
	environment-variable available-environment-variables load-xquery-module transform`)

var externalCall = regexp.MustCompile(`(?:^|[^\pL\pN_.$-])(` + strings.Join(externalFunctions, "|") + `)\s*[(#]`)

func externalAccess(function string) *Error {
	return newError("XPST0017", "%s() reads from outside the case, which a query may not do", function).because(ErrExternalAccess)
}

// refuseExternalCallInRest searches the text that could not be parsed.
func (p *parser) refuseExternalCallInRest() {
	if match := externalCall.FindStringSubmatchIndex(p.rest()); match != nil {
		function := p.rest()[match[2]:match[3]]
		p.pos += match[2]
		panic(externalAccess(function))
	}
}
