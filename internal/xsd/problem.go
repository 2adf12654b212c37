package xsd

import (
	"fmt"
	"strings"

	"ketch/internal/dom"
	"ketch/internal/fault"
)

// Rule is the kind of constraint that a problem breaks: one of the constants,
// or the name of a facet such as "maxLength".
type Rule string

// The rules that are not facets.
const (
	RuleType       Rule = "type"       // the text is not of its type at all
	RuleFixed      Rule = "fixed"      // it differs from the one value allowed
	RuleUnique     Rule = "unique"     // it repeats a key
	RuleReference  Rule = "reference"  // it refers to a key that does not exist
	RuleCharacter  Rule = "character"  // XML cannot carry it
	RuleMissing    Rule = "missing"    // something that the node must hold is absent
	RuleUnexpected Rule = "unexpected" // the node may not stand where it does
	RuleOther      Rule = "other"
)

// Problem is one reason why a document is invalid.
type Problem struct {
	Node    *dom.Node // the element or attribute at fault
	Path    string    // to Node from below the root, as in "order/line[2]/@unit"; the root's name for the root
	Message string    // in plain words; it reads on from the path
	Rule    Rule
	Limit   string // the facet's value, the fixed value or the type's name
}

// InvalidError lists the problems of a document. It matches fault.ErrInvalid.
type InvalidError struct{ Problems []Problem }

// Is makes the error a refusal of bad input.
func (e *InvalidError) Is(target error) bool { return target == fault.ErrInvalid }

func (e *InvalidError) Error() string {
	const shown = 5
	var parts []string
	for _, problem := range e.Problems[:min(shown, len(e.Problems))] {
		parts = append(parts, problem.Path+" "+problem.Message)
	}
	if more := len(e.Problems) - shown; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, "; ")
}

func newInvalidError(root *dom.Node, reported []Problem) *InvalidError {
	paths := paths{root: root, steps: map[*dom.Node]string{}}
	var problems []Problem
	for i, problem := range reported {
		// libxml2 follows a value's real fault with remarks on what it could then not do.
		if i == 0 || problem.Node != reported[i-1].Node || problem.Rule != RuleOther && problem.Rule != RuleType {
			problem.Path = paths.to(problem.Node)
			problems = append(problems, problem)
		}
	}
	return &InvalidError{problems}
}

// paths names nodes, counting each parent's children only once.
type paths struct {
	root  *dom.Node
	steps map[*dom.Node]string
}

func (p paths) to(n *dom.Node) string {
	if n == p.root || n.Parent == nil {
		return n.Name.Local
	}
	if n.Parent == p.root {
		return p.step(n)
	}
	return p.to(n.Parent) + "/" + p.step(n)
}

func (p paths) step(n *dom.Node) string {
	if n.Kind == dom.Attribute {
		return "@" + n.Name.Local
	}
	if _, counted := p.steps[n]; !counted {
		byName := map[string][]*dom.Node{}
		for sibling := range n.Parent.Elements() {
			byName[sibling.Name.Local] = append(byName[sibling.Name.Local], sibling)
		}
		for name, siblings := range byName {
			for i, sibling := range siblings {
				if p.steps[sibling] = name; len(siblings) > 1 {
					p.steps[sibling] = fmt.Sprintf("%s[%d]", name, i+1)
				}
			}
		}
	}
	return p.steps[n]
}
