package cases

import (
	"context"
	"maps"
	"slices"
	"strings"

	"ketch/engine"
	"ketch/engine/kernel"
	"ketch/internal/dom"
	"ketch/internal/store"
	"ketch/resource"
)

const (
	// mostIndexed is the bytes of distinct words that a net instance is found by. PostgreSQL's vectors end at 1 MB.
	mostIndexed = 900 << 10
	// recentRows is how many of the newest rows PostgreSQL reads before it turns to its index.
	recentRows = 2000
)

// handovers are the entries whose subject has become an item's holder.
var handovers = []engine.EntryKind{resource.ItemAllocated, resource.ItemDelegated, resource.ItemReallocated}

// index joins every command, so a change can be found once it is acknowledged.
// It writes only when data or a holder has changed.
func index(tx *engine.Tx) error {
	var workers []store.Row
	for _, entry := range tx.Entries() {
		if slices.Contains(handovers, entry.Kind) {
			workers = append(workers, store.Row{entry.Subject, tx.Case().ID})
		}
	}
	tx.Batch().Upsert("case_workers (participant, case_id)", workers, "ON CONFLICT DO NOTHING")

	indexed := map[kernel.ID]bool{}
	for _, event := range tx.Events() {
		net := event.Net
		if event.Kind == kernel.CaseLaunched {
			net = kernel.Root
		} else if event.Kind != kernel.VariableWritten {
			continue
		}
		if !indexed[net] {
			indexed[net] = true
			if err := indexNet(tx, net); err != nil {
				return err
			}
		}
	}
	return nil
}

func indexNet(tx *engine.Tx, net kernel.ID) error {
	key := tx.Case().ID.Key(net)
	variables, err := tx.Variables(key)
	if err != nil || len(variables) == 0 && net != kernel.Root { // a subnet that has ended has handed its data up
		return err
	}
	words := wordSet{seen: map[string]bool{}}
	words.add(key.Case().String() + " " + tx.Process().Name)
	for _, variable := range variables {
		value, err := dom.Parse(variable.XML)
		if err != nil {
			return err
		}
		words.addNode(value)
	}
	tx.Batch().Exec(`INSERT INTO case_words AS w (id, words) VALUES (?, ?)
		ON CONFLICT (id) DO UPDATE SET words = excluded.words WHERE w.words <> excluded.words`, key, strings.Join(words.sorted(), " "))
	return nil
}

type wordSet struct {
	seen map[string]bool
	size int
}

func (w *wordSet) add(text string) {
	for word := range wordsOf(text) {
		if !w.seen[word] && w.size < mostIndexed {
			w.seen[word] = true
			w.size += len(word)
		}
	}
}

func (w *wordSet) sorted() []string { return slices.Sorted(maps.Keys(w.seen)) }

func (w *wordSet) addNode(node *dom.Node) {
	if node.Kind == dom.Text {
		w.add(node.Value)
	}
	for _, attribute := range node.Attrs {
		if attribute.Name.Space == "" {
			w.add(attribute.Value)
		}
	}
	for _, child := range node.Children {
		w.addNode(child)
	}
}

// withWords lists the keys of up to limit net instances below a key that have all the terms, the newest first.
// A term that ends in * is the beginning of a word.
func (s *Service) withWords(ctx context.Context, terms []string, below engine.Key, limit int) (keys []engine.Key, err error) {
	if !s.db.IsPostgres() {
		err = s.db.Read(ctx).Raw("SELECT docid FROM case_words_index WHERE words MATCH ? AND docid <= ? ORDER BY docid DESC LIMIT ?",
			strings.Join(terms, " "), below-1, limit).Scan(&keys).Error
		return keys, err
	}
	// The index has no order, so it costs as much as there are matches. Common
	// words fill a page from the newest rows; only rare ones are looked up.
	const matches = "vector @@ CAST(CAST(? AS TEXT) AS TSQUERY)"
	query := strings.ReplaceAll(strings.Join(terms, " & "), "*", ":*")
	err = s.db.Read(ctx).Raw(`SELECT id FROM (SELECT id, vector FROM case_words WHERE id < ? ORDER BY id DESC LIMIT ?) recent
		WHERE `+matches+` ORDER BY id DESC LIMIT ?`, below, max(recentRows, 4*limit), query, limit).Scan(&keys).Error
	if err != nil || len(keys) == limit {
		return keys, err
	}
	keys = nil
	err = s.db.Read(ctx).Raw(`WITH found AS MATERIALIZED (SELECT id FROM case_words WHERE `+matches+`)
		SELECT id FROM found WHERE id < ? ORDER BY id DESC LIMIT ?`, query, below, limit).Scan(&keys).Error
	return keys, err
}
