package cases

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	lettercase "golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// longestWord is in bytes. A longer word is indexed, and looked for, by its beginning.
const longestWord = 64

// unspaced are the scripts that put no space between words.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

// wordsOf yields the words of a text without letter case and accents. Both
// databases are given these, so neither's own idea of a word or of case matters.
// In a script without spaces, each character and each pair of neighbours is a word.
func wordsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for run := range strings.FieldsFuncSeq(fold(text), func(r rune) bool { return !inWord(r) }) {
			for previous := ""; run != ""; {
				end, alone := wordEnd(run)
				if !yield(clip(run[:end])) || alone && previous != "" && !yield(previous+run[:end]) {
					return
				}
				if previous = ""; alone {
					previous = run[:end]
				}
				run = run[end:]
			}
		}
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// wordEnd measures the first word of a run of letters, and reports whether it is one character of a script without spaces.
func wordEnd(run string) (end int, alone bool) {
	end = strings.IndexFunc(run, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.In(r, unspaced...) })
	switch {
	case end < 0:
		return len(run), false
	case end == 0:
		_, end = utf8.DecodeRuneInString(run)
		return end, true
	}
	return end, false
}

func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case '\u0300' <= r && r <= '\u036f': // accents
			return -1
		case r == 'ı': // its capital is I
			return 'i'
		}
		return r
	}, lettercase.Fold().String(norm.NFKD.String(text)))
}

func clip(word string) string {
	if len(word) <= longestWord {
		return word
	}
	return strings.ToValidUTF8(word[:longestWord], "")
}
