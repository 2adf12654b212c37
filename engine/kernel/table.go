package kernel

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
)

// pageSize is the most entries that one page of a Table holds.
const pageSize = 32

// Table holds a value for some of a net's tasks or conditions, by id. The zero
// value of V is the same as no entry. In JSON it is an object.
//
// A change makes one new page and shares the others, so a copy of a Table is
// independent, and a step neither copies nor encodes again what it leaves alone.
type Table[V comparable] struct {
	pages []*page[V] // in order of id; none is empty
	size  int
}

type page[V comparable] struct {
	entries []pair[V]

	encoding sync.Once
	members  []byte // as JSON, without braces
	err      error
}

type pair[V comparable] struct {
	id    string
	value V
}

// Len counts the entries.
func (t Table[V]) Len() int { return t.size }

// IsZero reports whether there are no entries.
func (t Table[V]) IsZero() bool { return t.size == 0 }

// Get returns the value for an id.
func (t Table[V]) Get(id string) V {
	value, _ := t.Lookup(id)
	return value
}

// All yields the entries in order of id.
func (t Table[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, p := range t.pages {
			for _, e := range p.entries {
				if !yield(e.id, e.value) {
					return
				}
			}
		}
	}
}

// Lookup is Get, and also reports whether there is an entry.
func (t Table[V]) Lookup(id string) (value V, found bool) {
	if p, i, found := t.locate(id); found {
		return t.pages[p].entries[i].value, true
	}
	return value, false
}

// locate returns the page, and the place in it, at which an id is or belongs.
func (t Table[V]) locate(id string) (p, i int, found bool) {
	if t.size == 0 {
		return 0, 0, false
	}
	p = sort.Search(len(t.pages)-1, func(p int) bool { return id < t.pages[p+1].entries[0].id })
	i, found = slices.BinarySearchFunc(t.pages[p].entries, id, func(e pair[V], id string) int { return strings.Compare(e.id, id) })
	return p, i, found
}

func (t *Table[V]) set(id string, value V) {
	var none V
	var with, old []pair[V]
	if value != none {
		with = []pair[V]{{id, value}}
	}
	p, i, found := t.locate(id)
	if t.size > 0 {
		old = t.pages[p].entries
	}
	rest := old[i:]
	if found {
		rest = rest[1:]
	}
	changed := slices.Concat(old[:i], with, rest)
	t.pages = slices.Concat(t.pages[:p], paginate(changed), t.pages[min(p+1, len(t.pages)):])
	t.size += len(changed) - len(old)
}

// paginate leaves the pages half full if there must be several, so that they have room to grow.
func paginate[V comparable](entries []pair[V]) (pages []*page[V]) {
	size := pageSize
	if len(entries) > pageSize {
		size = pageSize/2 + 1
	}
	for part := range slices.Chunk(entries, size) {
		pages = append(pages, &page[V]{entries: part})
	}
	return pages
}

// MarshalJSON implements json.Marshaler.
func (t Table[V]) MarshalJSON() ([]byte, error) {
	object := []byte{'{'}
	for i, p := range t.pages {
		if p.encoding.Do(p.encode); p.err != nil {
			return nil, p.err
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = append(object, p.members...)
	}
	return append(object, '}'), nil
}

func (p *page[V]) encode() {
	byID := make(map[string]V, len(p.entries))
	for _, e := range p.entries {
		byID[e.id] = e.value
	}
	if p.members, p.err = json.Marshal(byID); p.err == nil {
		p.members = p.members[1 : len(p.members)-1]
	}
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Table[V]) UnmarshalJSON(object []byte) error {
	var byID map[string]V
	err := json.Unmarshal(object, &byID)
	entries := make([]pair[V], 0, len(byID))
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		entries = append(entries, pair[V]{id, byID[id]})
	}
	*t = Table[V]{paginate(entries), len(entries)}
	return err
}
