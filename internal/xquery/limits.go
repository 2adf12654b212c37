package xquery

import (
	"strings"

	"ketch/internal/dom"
)

const (
	maxSource  = 256 << 10 // bytes of a query
	maxNesting = 200       // expressions within expressions
	maxSteps   = 50_000_000
	maxResult  = 32 << 20 // bytes of text and names
	maxDigits  = 1000     // of a decimal, on each side of the point
)

// Whatever takes memory costs a step for about every 4 bytes, so the bound on
// steps is a bound on memory too.
const (
	bytesPerStep = 4
	itemSteps    = 6  // a place in a sequence that grows
	entrySteps   = 12 // in a map
	numberSteps  = 12
	nodeSteps    = 48
)

func (r *run) spend(steps int) {
	if r.stepsLeft -= steps; r.stepsLeft < 0 {
		panic(newError(limitCode, "the query takes more than %d million steps", maxSteps/1_000_000))
	}
}

func (r *run) spendOnText(bytes int) { r.spend(1 + bytes/bytesPerStep) }

// write adds to a string that is being built.
func (r *run) write(s *strings.Builder, more string) {
	if r.spendOnText(len(more)); s.Len()+len(more) > maxResult {
		panic(newError(limitCode, "a string is longer than %d MB", maxResult>>20))
	}
	s.Grow(len(more)) // doubles, which leaves less garbage than appending does
	s.WriteString(more)
}

// weight is the steps that it takes to read or make an item.
func weight(item Item) int {
	switch item := item.(type) {
	case text:
		return 1 + len(item.value)/bytesPerStep
	case qname:
		return 1 + (len(item.Space)+len(item.Local)+len(item.prefix))/bytesPerStep
	case *decimal:
		return 1 + item.Coeff.BitLen()/4 + int(max(item.Exponent, -item.Exponent))
	case moment, duration:
		return numberSteps
	}
	return 1
}

// checkResult refuses what is too large to write, or too deep to read back.
func checkResult(result Sequence) {
	left := room(maxResult)
	for _, item := range result {
		if n, ok := item.(node); ok {
			left.takeNode(n.Node, 1)
			for outer := n.Parent; outer != nil; outer = outer.Parent {
				left.takeBindings(outer)
			}
		} else {
			left.take(1 + len(item.String()))
		}
	}
}

// room is the bytes that a result may still take.
type room int

func (left *room) take(bytes int) {
	if *left -= room(bytes); *left < 0 {
		panic(newError(limitCode, "the result is larger than %d MB", maxResult>>20))
	}
}

func (left *room) takeBindings(n *dom.Node) {
	left.take(1)
	for _, binding := range n.Namespaces {
		left.take(1 + len(binding.Prefix) + len(binding.URI))
	}
}

func (left *room) takeNode(n *dom.Node, depth int) {
	switch {
	case n.Kind == dom.Document:
		depth--
	case n.Kind == dom.Element && depth > dom.MaxDepth:
		panic(newError(limitCode, "the elements of the result nest more than %d deep", dom.MaxDepth))
	}
	left.take(len("<></>") + 2*(len(n.Prefix)+len(n.Name.Local)) + len(n.Name.Space) + len(n.Value))
	left.takeBindings(n)
	for _, attr := range n.Attrs {
		left.takeNode(attr, depth)
	}
	for _, child := range n.Children {
		left.takeNode(child, depth+1)
	}
}
