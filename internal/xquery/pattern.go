package xquery

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
)

// translator rewrites a regular expression of XQuery as one of Go, whose
// matching takes linear time and so has no back-references.
type translator struct {
	scanner
	dotAll   bool
	caseFlag string
}

func translatePattern(source, flags string) string {
	switch {
	case strings.Trim(flags, "smixq") != "":
		panic(newError("FORX0001", "%.20q are not valid flags; use s, m, i, x or q", flags))
	case len(source) > maxPatternLength:
		panic(newError(limitCode, "a regular expression is longer than %d characters", maxPatternLength))
	}
	t := translator{scanner: scanner{source: source}, dotAll: strings.Contains(flags, "s")}
	if strings.Contains(flags, "i") {
		t.caseFlag = "(?i)"
	}
	switch {
	case strings.Contains(flags, "q"):
		return t.caseFlag + regexp.QuoteMeta(source)
	case strings.Contains(flags, "x"):
		t.source = withoutLayout(source)
	}
	translated := t.caseFlag + t.branches()
	if t.rest() != "" {
		panic(t.invalid("a ) closes nothing"))
	}
	if strings.Contains(flags, "m") {
		return "(?m)" + translated
	}
	return translated
}

// withoutLayout drops the white space outside character classes.
func withoutLayout(source string) string {
	depth, escaped := 0, false
	return strings.Map(func(c rune) rune {
		switch {
		case depth == 0 && isSpace(c):
			return -1
		case !escaped && c == '[':
			depth++
		case !escaped && c == ']':
			depth--
		}
		escaped = !escaped && c == '\\'
		return c
	}, source)
}

func (t *translator) invalid(reason string) *Error {
	return newError("FORX0002", "%.60q is not a regular expression: %s", t.source, reason)
}

func (t *translator) char() rune {
	for _, c := range t.rest() {
		t.pos += len(string(c))
		return c
	}
	panic(t.invalid("it ends too soon"))
}

func (t *translator) branches() string {
	var out strings.Builder
	for t.rest() != "" && t.rest()[0] != ')' {
		if t.raw("|") {
			out.WriteByte('|')
		} else {
			out.WriteString(t.atom() + t.quantifier())
		}
	}
	return out.String()
}

func (t *translator) atom() string {
	switch c := t.char(); c {
	case '(':
		opening := "("
		if t.raw("?:") {
			opening = "(?:"
		}
		return opening + t.branches() + string(t.char())
	case '[':
		return "(?-i:" + t.class().String() + ")"
	case '\\':
		if rest := t.rest(); rest != "" && '1' <= rest[0] && rest[0] <= '9' {
			panic(unsupported("a back-reference in a regular expression"))
		}
		if set := t.classEscape(); set != "" {
			return "(?-i:" + set + ")"
		}
		return regexp.QuoteMeta(string(t.charEscape()))
	case '.':
		if t.dotAll {
			return `(?s:.)`
		}
		return `[^\n\r]`
	case '^', '$':
		return "(?:" + string(c) + ")"
	case '?', '*', '+', '{', '}', ']':
		panic(t.invalid(fmt.Sprintf(`write \%c for %c`, c, c)))
	default:
		return regexp.QuoteMeta(string(c))
	}
}

var quantifierSyntax = regexp.MustCompile(`^(?:[?*+]|\{(\d+)(,?)(\d*)\})(\??)`)

func (t *translator) quantifier() string {
	match := quantifierSyntax.FindStringSubmatch(t.rest())
	if match == nil {
		return ""
	}
	if t.pos += len(match[0]); match[1] == "" {
		return match[0]
	}
	least, _ := strconv.Atoi(match[1]) // too large gives the largest int
	most, _ := strconv.Atoi(match[3])
	switch {
	case match[3] != "" && most < least:
		panic(t.invalid("a repeat ends before it starts"))
	case max(least, most) > 1000:
		panic(unsupported("a repeat of more than 1000 in a regular expression"))
	case match[3] != "":
		return fmt.Sprintf("{%d,%d}%s", least, most, match[4])
	}
	return fmt.Sprintf("{%d%s}%s", least, match[2], match[4])
}

func (t *translator) charEscape() rune {
	c := t.char()
	if i := strings.IndexRune("nrt", c); i >= 0 {
		return rune("\n\r\t"[i])
	}
	if !strings.ContainsRune(`\|.?*+(){}-[]^$`, c) {
		panic(t.invalid(fmt.Sprintf(`\%c means nothing`, c)))
	}
	return c
}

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
	if !negated {
		set = set.complement()
	}
	return append(set, subtracted...).complement()
}

func (t *translator) classMember() charSet {
	if start := t.pos; t.raw(`\`) {
		if set := t.classEscape(); set != "" {
			return setOf(set)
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
	return setOf(t.caseFlag + charSet{low, high}.String())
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
