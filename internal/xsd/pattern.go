package xsd

import (
	"regexp"
	"regexp/syntax"
	"strings"
)

var (
	classSubtraction = regexp.MustCompile(`([^\\])-\[[^\]]*\]\]`)
	// XSD's own escapes become members of their class, which is all that a sample needs.
	xsdEscapes = strings.NewReplacer(`\\`, `\\`, `\$`, `\$`, `\^`, `\^`, `[^`, `[^`, `$`, `\$`, `^`, `\^`,
		`\i`, `\p{Ll}`, `\c`, `\p{Ll}`, `\w`, `\p{Ll}`, `\I`, `\d`, `\C`, `\s`, `\p{IsBasicLatin}`, `\p{Ll}`, `\p{Is`, `\p{`)
)

// samplesOf proposes texts that probably match a pattern; the caller has them judged.
func samplesOf(pattern string, length int) []string {
	parsed, err := syntax.Parse(xsdEscapes.Replace(classSubtraction.ReplaceAllString(pattern, "$1]")), syntax.Perl)
	if err != nil {
		return nil
	}
	var samples []string
	for variant := range 4 {
		for _, repeats := range []int{3, 1, 0, length, length - 1, length - 2} {
			s := sampler{repeats: repeats, variant: variant}
			s.write(parsed)
			if sample := string(s.text); sample == trimSpace(sample) {
				samples = append(samples, sample)
			}
		}
	}
	return samples
}

type sampler struct {
	text             []rune
	repeats, variant int
	steps            int
}

func (s *sampler) write(re *syntax.Regexp) {
	if s.steps++; s.steps > 50_000 {
		return
	}
	switch re.Op {
	case syntax.OpLiteral:
		s.text = append(s.text, re.Rune...)
	case syntax.OpCharClass:
		s.pick(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.pick([]rune{'a', 'z'})
	case syntax.OpAlternate:
		s.write(re.Sub[s.variant%len(re.Sub)])
	case syntax.OpStar:
		s.repeat(re, 0, -1)
	case syntax.OpPlus:
		s.repeat(re, 1, -1)
	case syntax.OpQuest:
		s.repeat(re, 0, 1)
	case syntax.OpRepeat:
		s.repeat(re, re.Min, re.Max)
	default:
		for _, part := range re.Sub {
			s.write(part)
		}
	}
}

func (s *sampler) repeat(re *syntax.Regexp, least, most int) {
	count := max(least, s.repeats)
	if most >= 0 {
		count = min(count, most)
	}
	for range count {
		s.write(re.Sub[0])
	}
}

// pick writes a character of a class, given as pairs of bounds. It prefers
// letters and digits, and counts up so that a sample reads as "AB-123".
func (s *sampler) pick(class []rune) {
	for _, liked := range [][2]rune{{'a', 'z'}, {'A', 'Z'}, {'1', '9'}, {' ', 0x10FFFF}} {
		for i := 0; i < len(class); i += 2 {
			low, high := max(class[i], liked[0]), min(class[i+1], liked[1])
			if low > high {
				continue
			}
			next := low + rune(s.variant/2)%(high-low+1)
			if last := len(s.text) - 1; last >= 0 && s.text[last] >= low && s.text[last] < high && s.variant < 2 {
				next = s.text[last] + 1
			}
			s.text = append(s.text, next)
			return
		}
	}
}
