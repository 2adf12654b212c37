package xquery

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"
)

const nameStarts = `:A-Z_a-z\xC0-\xD6\xD8-\xF6\xF8-\x{2FF}\x{370}-\x{37D}\x{37F}-\x{1FFF}\x{200C}\x{200D}\x{2070}-\x{218F}` +
	`\x{2C00}-\x{2FEF}\x{3001}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFFD}\x{10000}-\x{EFFFF}`

var classEscapes = map[rune]string{
	's': ` \t\n\r`, 'd': `\p{Nd}`, 'w': `\pL\pM\pN\pS`,
	'i': nameStarts, 'c': nameStarts + `\-.0-9\xB7\x{300}-\x{36F}\x{203F}\x{2040}`,
}

// classEscape reads what follows a backslash if that is a set, such as d or p{Lu}.
func (t *translator) classEscape() string {
	start := t.pos
	c := t.char()
	members := classEscapes[c|' ']
	switch {
	case c == 'p' || c == 'P':
		members = `\p{` + t.category() + `}`
	case members == "" || c < 'A':
		t.pos = start
		return ""
	}
	if unicode.IsUpper(c) {
		return "[^" + members + "]"
	}
	return "[" + members + "]"
}

func (t *translator) category() string {
	braced, _, closed := strings.Cut(t.rest(), "}")
	name, opened := strings.CutPrefix(braced, "{")
	switch {
	case opened && closed && strings.HasPrefix(name, "Is"):
		panic(unsupported("a Unicode block in a regular expression"))
	case !opened || !closed || unicode.Categories[name] == nil || name == "Cs" || name == "LC":
		panic(t.invalid(`\p needs a category, as in \p{Lu}`))
	}
	t.pos += len(braced) + len("}")
	return name
}

// class reads what follows a [.
func (t *translator) class() charSet {
	negated := t.raw("^")
	var set, subtracted charSet
	for first := true; first || !t.raw("]"); first = false {
		if first || !t.raw("-[") {
			set = append(set, t.classMember()...)
		} else if subtracted = t.class(); !strings.HasPrefix(t.rest(), "]") {
			panic(t.invalid("a subtraction must end its class"))
		}
	}
	if t.checkOnly {
		return nil
	}
	if !negated {
		set = set.complement()
	}
	return append(set, subtracted...).complement()
}

func (t *translator) classMember() charSet {
	if start := t.pos; t.raw(`\`) {
		if set := t.classEscape(); set != "" {
			return t.members(set)
		}
		t.pos = start
	}
	low := t.classChar()
	high := low
	if !strings.HasPrefix(t.rest(), "-[") && !strings.HasPrefix(t.rest(), "-]") && t.raw("-") {
		high = t.classChar()
	}
	if high < low {
		panic(t.invalid("a range ends before it starts"))
	}
	return t.members(t.caseFlag + charSet{low, high}.String())
}

func (t *translator) members(class string) charSet {
	if t.checkOnly {
		return nil
	}
	return setOf(class)
}

func (t *translator) classChar() rune {
	switch c := t.char(); c {
	case '\\':
		return t.charEscape()
	case '[', ']':
		panic(t.invalid(fmt.Sprintf(`write \%c for %c`, c, c)))
	default:
		return c
	}
}

// charSet is the first and last character of each of some ranges.
type charSet []rune

// setOf reads a character class of Go. Its ranges come back sorted and merged.
func setOf(class string) charSet {
	tree, _ := syntax.Parse(class, syntax.Perl) // written by this file, so valid
	switch tree.Op {
	case syntax.OpAnyChar:
		return charSet{0, unicode.MaxRune}
	case syntax.OpAnyCharNotNL:
		return charSet{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case syntax.OpLiteral:
		c := tree.Rune[0]
		if other := unicode.SimpleFold(c); tree.Flags&syntax.FoldCase != 0 {
			return charSet{c, c, other, other}
		}
		return charSet{c, c}
	}
	return tree.Rune
}

func (set charSet) complement() charSet {
	if len(set) == 0 {
		return charSet{0, unicode.MaxRune}
	}
	return setOf("[^" + set.String()[1:])
}

func (set charSet) String() string {
	if len(set) == 0 {
		return `[^\x00-\x{10FFFF}]`
	}
	class := []byte("[")
	for i := 0; i < len(set); i += 2 {
		class = fmt.Appendf(class, `\x{%X}-\x{%X}`, set[i], set[i+1])
	}
	return string(class) + "]"
}
