package xquery

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// translator rewrites a regular expression of XQuery as one of Go, whose
// matching takes linear time and so has no back-references.
type translator struct {
	scanner
	dotAll    bool
	caseFlag  string
	checkOnly bool // skips the slow work on sets of characters
}

func (t *translator) translate(source, flags string) string {
	switch {
	case strings.Trim(flags, "smixq") != "":
		panic(newError("FORX0001", "%.20q are not valid flags; use s, m, i, x or q", flags))
	case len(source) > maxPatternLength:
		panic(newError(limitCode, "a regular expression is longer than %d characters", maxPatternLength))
	}
	t.source, t.dotAll = source, strings.Contains(flags, "s")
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
