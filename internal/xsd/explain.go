package xsd

import (
	"fmt"
	"regexp"
	"strings"

	"ketch/internal/dom"
)

var (
	subject   = regexp.MustCompile(`^Element '[^']*'(?:, attribute '(?:\{([^}]*)\})?([^']*)')?: `)
	namespace = regexp.MustCompile(`\{[^{}\s]*[:/][^{}\s]*\}`)
)

// wordings turns libxml2's messages into plain words. In each, the group is
// the limit, {limit} stands for it and {value} for the node's text.
var wordings = []struct {
	reported *regexp.Regexp
	rule     Rule
	plain    string
}{
	{reported(`\[facet 'enumeration'\].* of the set \{(.*)\}\.$`), "enumeration", "must be one of {limit}, not {value}"},
	{reported(`\[facet 'pattern'\].* by the pattern '(.*)'\.$`), "pattern", "must match the pattern {limit}, which {value} does not"},
	{reported(`\[facet 'length'\].* allowed length of '(.*)'`), "length", "must have a length of exactly {limit}"},
	{reported(`\[facet 'minLength'\].* length of '(.*)'`), "minLength", "must have a length of at least {limit}"},
	{reported(`\[facet 'maxLength'\].* length of '(.*)'`), "maxLength", "must have a length of at most {limit}"},
	{reported(`\[facet 'minInclusive'\].*\('(.*)'\)`), "minInclusive", "must be at least {limit}, not {value}"},
	{reported(`\[facet 'maxInclusive'\].*\('(.*)'\)`), "maxInclusive", "must be at most {limit}, not {value}"},
	{reported(`\[facet 'minExclusive'\].* than '(.*)'`), "minExclusive", "must be more than {limit}, not {value}"},
	{reported(`\[facet 'maxExclusive'\].* than '(.*)'`), "maxExclusive", "must be less than {limit}, not {value}"},
	{reported(`\[facet 'totalDigits'\].*\('(.*)'\)`), "totalDigits", "must have at most {limit} digits, not {value}"},
	{reported(`\[facet 'fractionDigits'\].*\('(.*)'\)`), "fractionDigits", "must have at most {limit} decimal places, not {value}"},
	{reported(`'.*' is not a valid value of the (?:local )?\w+ type(?: '(.*)')?\.$`), RuleType, "must be {type}, not {value}"},
	{reported(`The (?:\w+ )?value .* does not match the fixed value constraint '(.*)'`), RuleFixed, "must be {limit}, not {value}"},
	{reported(`Missing child element\(s\)\. Expected is (?:one of )?\( (.*) \)`), RuleMissing, "lacks {names}"},
	{reported(`Missing child element`), RuleMissing, "lacks an element"},
	{reported(`The attribute '(.*)' is required but missing`), RuleMissing, "lacks the attribute {names}"},
	{reported(`This element is not expected\. Expected is (?:one of )?\( (.*) \)`), RuleUnexpected, "is not expected here, where {names} should come"},
	{reported(`This element is not expected|The attribute '.*' is not allowed`), RuleUnexpected, "is not expected here"},
	{reported(`No matching global`), RuleUnexpected, "is not declared in the schema"},
	{reported(`Element content is not allowed`), RuleOther, "may not hold elements"},
	{reported(`Character content other than whitespace is not allowed`), RuleOther, "may hold only elements, not text"},
	{reported(`Character content is not allowed`), RuleOther, "may not hold text"},
	{reported(`The element is not 'nillable'`), RuleOther, "may not be nil"},
	{reported(`Internal error: xmlSchemaValidateFacets, validating against a pattern`), RuleOther, "is too hard to match against its pattern; shorten it, or have the pattern simplified"},
	{reported(`Duplicate key-sequence \[(.*)\]`), RuleUnique, "repeats {limit}, which must be unique"},
	{reported(`No match found for key-sequence \[(.*)\]`), RuleReference, "refers to {limit}, which does not exist"},
}

func reported(start string) *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:` + start + `)`) }

// explain rewords what libxml2 reported about an element.
func explain(element *dom.Node, message string) Problem {
	problem := Problem{Node: element, Rule: RuleOther}
	if match := subject.FindStringSubmatch(message); match != nil {
		message = message[len(match[0]):]
		for _, attr := range element.Attrs {
			if attr.Name == (dom.Name{Space: match[1], Local: match[2]}) {
				problem.Node = attr
			}
		}
	}
	for _, wording := range wordings {
		match := wording.reported.FindStringSubmatch(message)
		if match == nil {
			continue
		}
		if problem.Rule = wording.rule; len(match) > 1 {
			problem.Limit = match[1]
		}
		names := namespace.ReplaceAllString(problem.Limit, "")
		problem.Message = strings.NewReplacer(
			"{limit}", problem.Limit,
			"{value}", quoted(problem.Node),
			"{names}", strings.ReplaceAll(names, ", ", " or "),
			"{type}", Describe(strings.TrimPrefix(names, "xs:")),
		).Replace(wording.plain)
		return problem
	}
	problem.Message = "is not valid: " + plainCompileError(message)
	return problem
}

func quoted(n *dom.Node) string {
	text := []rune(n.Text())
	switch {
	case len(text) == 0:
		return "empty"
	case len(text) > 60:
		return fmt.Sprintf("%q", string(text[:60])+"…")
	}
	return fmt.Sprintf("%q", string(text))
}

var unresolved = regexp.MustCompile(`The QName value '(.*)' does not resolve to an?(?:\(n\))? (?:simple |base )?(.*) (?:definition|declaration)`)

func plainCompileError(message string) string {
	message = strings.TrimSuffix(strings.TrimSpace(namespace.ReplaceAllString(message, "")), ".")
	if match := unresolved.FindStringSubmatch(message); match != nil {
		return fmt.Sprintf("the %s %q is not defined", match[2], match[1])
	}
	if message == "" {
		return "the schema is not valid"
	}
	return strings.ToLower(message[:1]) + message[1:]
}
