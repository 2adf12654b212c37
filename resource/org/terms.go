package org

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"ketch/internal/store"
)

// The search index has a term for each word of an entity: the word, a space and
// the whole name. So a range of it is both the matches of a prefix and their order.
const (
	maxWords       = 24
	maxWordLength  = 60
	everything     = "!" // a word that every entity has, and that sorts first
	addressMarker  = "@" // before a whole address, which only administrators search
	afterAllOthers = string(unicode.MaxRune)
)

var unstroke = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "'", "", "’", "")

// plain drops letter case, accents and apostrophes.
func plain(text string) string {
	return unstroke.Replace(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(Key(text))))
}

func truncate(word string) string {
	if len(word) <= maxWordLength {
		return word
	}
	return strings.ToValidUTF8(word[:maxWordLength], "")
}

func splitWords(text string) []string {
	words := strings.FieldsFunc(plain(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	words = words[:min(len(words), maxWords)]
	for i, word := range words {
		words[i] = truncate(word)
	}
	return words
}

func addressWord(address string) string {
	return truncate(addressMarker + strings.ReplaceAll(plain(address), " ", ""))
}

func searchWords(text string, addresses ...string) []string {
	words := append(splitWords(text), everything)
	for _, address := range addresses {
		if strings.Contains(address, "@") {
			words = append(words, addressWord(address))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func joinWords(words []string) string { return " " + strings.Join(words, " ") }

type term struct {
	kind     Kind
	text     string
	id       ID
	previous string
}

func termsOf(kind Kind, id ID, name string, words []string) []term {
	terms := make([]term, len(words))
	order, previous := truncate(plain(name)), ""
	for i, word := range words {
		terms[i], previous = term{kind, word + " " + order, id, previous}, word
	}
	return terms
}

// index gives entries their terms. Call it while their rows are still as they were.
func (e *edit) index(entries []entry) error {
	ids := make([]ID, len(entries))
	wanted := map[term]bool{}
	for i, n := range entries {
		ids[i] = n.ID
		for _, t := range termsOf(n.Kind, n.ID, n.Name, n.words) {
			wanted[t] = true
		}
	}
	stored, err := selectIn[struct {
		ID          ID
		Kind        Kind
		Name, Words string
	}](e.tx, "SELECT id, kind, name, words FROM org_entities WHERE id IN ?", ids)
	if err != nil {
		return err
	}
	for _, old := range stored {
		var stale []string
		for _, t := range termsOf(old.Kind, old.ID, old.Name, strings.Fields(old.Words)) {
			if !wanted[t] {
				stale = append(stale, t.text)
			}
			delete(wanted, t)
		}
		if err := execIn(e.tx, "DELETE FROM org_terms WHERE kind = ? AND id = ? AND term IN ?", stale, old.Kind, old.ID); err != nil {
			return err
		}
	}
	rows := make([]store.Row, 0, len(wanted))
	for _, t := range slices.SortedFunc(maps.Keys(wanted), func(a, b term) int { return cmp.Compare(a.text, b.text) }) {
		rows = append(rows, store.Row{string(t.kind), t.text, string(t.id), t.previous})
	}
	return insert(e.tx, "org_terms", "kind, term, id, previous", rows)
}
