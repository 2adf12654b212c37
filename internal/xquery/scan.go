package xquery

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"ketch/internal/dom"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// scanner reads tokens on demand, because what a character means in XQuery
// depends on where the parser is. Methods named raw do not skip white space.
type scanner struct {
	source string
	pos    int
}

func (s *scanner) rest() string { return s.source[s.pos:] }

// errorAt moves to the place of an error, where it will be reported.
func (s *scanner) errorAt(at int, code, format string, args ...any) *Error {
	s.pos = at
	return newError(code, format, args...)
}

func (s *scanner) expected(what string) *Error {
	found := "the end"
	if line, _, _ := strings.Cut(s.rest(), "\n"); s.rest() != "" {
		found = fmt.Sprintf("%.20q", line)
	}
	return newError("XPST0003", "expected %s, but found %s", what, found)
}

// next skips white space and comments, and returns the offset of the next token.
func (s *scanner) next() int {
	for s.rawSpace(); strings.HasPrefix(s.rest(), "(:"); s.rawSpace() {
		start := s.pos
		s.pos += len("(:")
		for depth := 1; depth > 0; {
			switch {
			case s.raw("(:"):
				depth++
			case s.raw(":)"):
				depth--
			case s.rest() == "":
				panic(s.errorAt(start, "XPST0003", "a comment is never closed"))
			default:
				s.pos++
			}
		}
	}
	return s.pos
}

func (s *scanner) rawSpace() bool {
	start := s.pos
	for s.pos < len(s.source) && isSpace(rune(s.source[s.pos])) {
		s.pos++
	}
	return s.pos > start
}

func (s *scanner) raw(token string) bool {
	found := strings.HasPrefix(s.rest(), token)
	if found {
		s.pos += len(token)
	}
	return found
}

// rawUntil returns the text before end, and moves past both.
func (s *scanner) rawUntil(end string) string {
	text, _, found := strings.Cut(s.rest(), end)
	if s.pos += len(text); !found {
		panic(s.expected(end))
	}
	s.pos += len(end)
	return text
}

// accept consumes all of the tokens or none. A word must be a whole name.
func (s *scanner) accept(tokens ...string) bool {
	start := s.next()
	for _, token := range tokens {
		s.next()
		isWord := 'a' <= token[0] && token[0] <= 'z'
		if !strings.HasPrefix(s.rest(), token) || isWord && s.rawQName() != token {
			s.pos = start
			return false
		}
		if !isWord {
			s.pos += len(token)
		}
	}
	return true
}

// acceptOne consumes and returns the first of the tokens that comes next, or "".
func (s *scanner) acceptOne(tokens ...string) string {
	for _, token := range tokens {
		if s.accept(token) {
			return token
		}
	}
	return ""
}

func (s *scanner) peek(tokens ...string) bool {
	start := s.next()
	found := s.accept(tokens...)
	s.pos = start
	return found
}

func (s *scanner) expect(tokens ...string) {
	if !s.accept(tokens...) {
		panic(s.expected(strconv.Quote(strings.Join(tokens, " "))))
	}
}

// rawName reads a name that has no colon, or returns "".
func (s *scanner) rawName() string {
	name := s.rest()[:dom.NameLength(s.rest())]
	s.pos += len(name)
	return name
}

func (s *scanner) rawQName() string {
	start := s.pos
	if s.rawName() != "" && strings.HasPrefix(s.rest(), ":") && dom.NameLength(s.rest()[1:]) > 0 {
		s.pos++
		s.rawName()
	}
	return s.source[start:s.pos]
}

// rawChar reads a character or a reference to one.
func (s *scanner) rawChar() string {
	if s.rest()[0] != '&' {
		_, size := utf8.DecodeRuneInString(s.rest())
		s.pos += size
		return s.source[s.pos-size : s.pos]
	}
	char, size := dom.Reference(s.rest())
	switch {
	case size == 0:
		panic(s.expected("a reference such as &amp;"))
	case !dom.IsChar(char):
		panic(newError("XQST0090", "%s is not a character that XML allows", s.rest()[:size]))
	}
	s.pos += size
	return string(char)
}

func (s *scanner) atString() bool { return s.peek(`"`) || s.peek(`'`) }

func (s *scanner) stringLiteral() string {
	if !s.atString() {
		panic(s.expected("a string"))
	}
	start := s.pos
	quote := s.rawChar()
	var value strings.Builder
	for {
		switch {
		case s.rest() == "":
			panic(s.errorAt(start, "XPST0003", "a string is never closed"))
		case s.raw(quote + quote):
			value.WriteString(quote)
		case s.raw(quote):
			return value.String()
		default:
			value.WriteString(s.rawChar())
		}
	}
}

var numberSyntax = regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`)

// number returns nil if no number comes next.
func (s *scanner) number() Item {
	digits := numberSyntax.FindString(s.source[s.next():])
	switch s.pos += len(digits); {
	case digits == "":
		return nil
	case dom.NameLength(s.rest()) > 0 || strings.HasPrefix(s.rest(), "."):
		panic(s.expected("a space after the number"))
	case strings.ContainsAny(digits, "eE"):
		return parseFloating(digits, xsDouble)
	case strings.Contains(digits, "."):
		return parseDecimal(digits, xsDecimal)
	}
	return parseDecimal(digits, xsInteger)
}
