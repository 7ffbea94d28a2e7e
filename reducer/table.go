package reducer

import (
	"iter"
	"strings"

	"github.com/tidwall/btree"
)

// Table holds rows of type V by key. Every write is noted as a [Change].
type Table[V any] struct {
	name    string
	store   *Store
	rows    *btree.Map[string, *cell[V]]
	indexes []*Index[V]
	asRow   func(*V) Row
}

// cell is a stored row. It is never changed, so forks can share it.
type cell[V any] struct {
	row V
	summary
}

// open gives the row and its digest, or nil and 0 where there is none.
func (c *cell[V]) open() (*V, int64) {
	if c == nil {
		return nil, 0
	}
	return &c.row, c.digest
}

// NewTable declares a table in store. Its name is stored in evidence and heads.
func NewTable[V any, P interface {
	*V
	Row
}](store *Store, name string) *Table[V] {
	t := &Table[V]{name: name, store: store, rows: new(btree.Map[string, *cell[V]])}
	t.asRow = func(v *V) Row {
		if v == nil {
			return nil
		}
		return P(v)
	}
	store.add(t)
	return t
}

// Get returns a copy of the row under key.
func (t *Table[V]) Get(key string) (row V, found bool) {
	if stored, found := t.rows.Get(key); found {
		return stored.row, true
	}
	return row, false
}

// Put stores row under key.
func (t *Table[V]) Put(key string, row V) {
	after := &cell[V]{row: row}
	before, replaced := t.rows.Set(key, after)
	if replaced {
		after.summary = before.summary
	}
	after.summary = t.store.facts.summarise(t.asRow(&after.row), after.summary)
	t.changed(key, before, after)
}

// Delete removes the row under key, if there is one.
func (t *Table[V]) Delete(key string) {
	if before, found := t.rows.Delete(key); found {
		t.changed(key, before, nil)
	}
}

func (t *Table[V]) changed(key string, from, to *cell[V]) {
	before, was := from.open()
	after, digest := to.open()
	for _, index := range t.indexes {
		index.update(key, before, after)
	}
	t.store.writes = append(t.store.writes, write{Change{t.name, key, t.asRow(before), t.asRow(after), digest}, was})
}

// Len counts the rows.
func (t *Table[V]) Len() int { return t.rows.Len() }

// Prefixed yields the rows whose keys begin with prefix, in key order. The table must not be
// written to meanwhile.
func (t *Table[V]) Prefixed(prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		t.rows.Ascend(prefix, func(key string, stored *cell[V]) bool {
			return strings.HasPrefix(key, prefix) && yield(key, stored.row)
		})
	}
}

// DeletePrefixed removes the rows whose keys begin with prefix.
func (t *Table[V]) DeletePrefixed(prefix string) {
	var keys []string
	for key := range t.Prefixed(prefix) {
		keys = append(keys, key)
	}
	for _, key := range keys {
		t.Delete(key)
	}
}

func (t *Table[V]) tableName() string { return t.name }

func (t *Table[V]) each(yield func(string, Row) bool) {
	t.rows.Scan(func(key string, stored *cell[V]) bool { return yield(key, t.asRow(&stored.row)) })
}

func (t *Table[V]) restore(key string, facts map[string]string) error {
	restored := new(cell[V])
	if err := restore(t.asRow(&restored.row), facts); err != nil {
		return err
	}
	restored.summary = t.store.facts.summarise(t.asRow(&restored.row), summary{})
	replaced, _ := t.rows.Load(key, restored)
	before, _ := replaced.open()
	for _, index := range t.indexes {
		index.update(key, before, &restored.row)
	}
	return nil
}

func (t *Table[V]) copyFrom(other table) {
	source := other.(*Table[V]) //nolint:errcheck // both stores were declared by one definition
	t.rows = source.rows.Copy()
	for i, index := range t.indexes {
		index.entries = source.indexes[i].entries.Copy()
	}
}
