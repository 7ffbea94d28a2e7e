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
	rows    *btree.Map[string, *V]
	indexes []*Index[V]
	asRow   func(*V) Row
}

// NewTable declares a table in store. Its name is stored in evidence and heads.
func NewTable[V any, P interface {
	*V
	Row
}](store *Store, name string) *Table[V] {
	t := &Table[V]{name: name, store: store, rows: new(btree.Map[string, *V])}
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
		return *stored, true
	}
	return row, false
}

// Put stores row under key.
func (t *Table[V]) Put(key string, row V) {
	before, _ := t.rows.Set(key, &row)
	t.changed(key, before, &row)
}

// Delete removes the row under key, if there is one.
func (t *Table[V]) Delete(key string) {
	if before, found := t.rows.Delete(key); found {
		t.changed(key, before, nil)
	}
}

func (t *Table[V]) changed(key string, before, after *V) {
	for _, index := range t.indexes {
		index.update(key, before, after)
	}
	t.store.note(Change{Table: t.name, Key: key, Before: t.asRow(before), After: t.asRow(after)})
}

// Len counts the rows.
func (t *Table[V]) Len() int { return t.rows.Len() }

// Prefixed yields the rows whose keys begin with prefix, in key order. The table must not be
// written to meanwhile.
func (t *Table[V]) Prefixed(prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		t.rows.Ascend(prefix, func(key string, row *V) bool {
			return strings.HasPrefix(key, prefix) && yield(key, *row)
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
	t.rows.Scan(func(key string, row *V) bool { return yield(key, t.asRow(row)) })
}

func (t *Table[V]) restore(key string, facts map[string]string) error {
	row := new(V)
	if err := restore(t.asRow(row), facts); err != nil {
		return err
	}
	before, _ := t.rows.Load(key, row)
	for _, index := range t.indexes {
		index.update(key, before, row)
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
