package reducer

import (
	"iter"
	"math"
	"strings"

	"github.com/tidwall/btree"
)

// Index orders some rows of a table in groups. It is derived from the rows, so it appears in
// neither evidence nor heads, and adding one needs no new version.
type Index[V any] struct {
	table   *Table[V]
	place   func(*V) (group string, order int64, listed bool)
	entries *btree.BTreeG[indexEntry]
}

type indexEntry struct {
	group string
	order int64
	key   string
}

func (a indexEntry) less(b indexEntry) bool {
	if c := strings.Compare(a.group, b.group); c != 0 {
		return c < 0
	}
	return a.order < b.order || a.order == b.order && a.key < b.key
}

// Index declares an index. For each row, place gives its group, its order within the group
// (ties go by key), and whether it is listed at all.
func (t *Table[V]) Index(place func(*V) (group string, order int64, listed bool)) *Index[V] {
	index := &Index[V]{t, place, btree.NewBTreeGOptions(indexEntry.less, btree.Options{NoLocks: true})}
	t.indexes = append(t.indexes, index)
	return index
}

func (x *Index[V]) entry(key string, row *V) (indexEntry, bool) {
	if row == nil {
		return indexEntry{}, false
	}
	group, order, listed := x.place(row)
	return indexEntry{group, order, key}, listed
}

func (x *Index[V]) update(key string, before, after *V) {
	old, was := x.entry(key, before)
	entry, is := x.entry(key, after)
	if was == is && old == entry {
		return
	}
	if was {
		x.entries.Delete(old)
	}
	if is {
		x.entries.Set(entry)
	}
}

// Keys yields the keys of a group in order. The table must not be written to meanwhile.
func (x *Index[V]) Keys(group string) iter.Seq[string] {
	return x.KeysBetween(group, math.MinInt64, math.MaxInt64)
}

// KeysBetween is [Index.Keys] for the orders from first to last, inclusive.
func (x *Index[V]) KeysBetween(group string, first, last int64) iter.Seq[string] {
	return func(yield func(string) bool) {
		x.entries.Ascend(indexEntry{group: group, order: first}, func(e indexEntry) bool {
			return e.group == group && e.order <= last && yield(e.key)
		})
	}
}

// Rows yields the rows of a group in order. The table must not be written to meanwhile.
func (x *Index[V]) Rows(group string) iter.Seq[V] { return x.RowsFrom(group, math.MinInt64) }

// RowsFrom is [Index.Rows] from the given order on.
func (x *Index[V]) RowsFrom(group string, first int64) iter.Seq[V] {
	return func(yield func(V) bool) {
		for key := range x.KeysBetween(group, first, math.MaxInt64) {
			if row, _ := x.table.Get(key); !yield(row) {
				return
			}
		}
	}
}

// First returns the first row of a group.
func (x *Index[V]) First(group string) (row V, found bool) {
	for row := range x.Rows(group) {
		return row, true
	}
	return row, false
}

// Count counts the rows of a group, in time proportional to their number.
func (x *Index[V]) Count(group string) (n int) {
	for range x.Keys(group) {
		n++
	}
	return n
}

// Groups yields the groups that have rows, in order.
func (x *Index[V]) Groups() iter.Seq[string] {
	return func(yield func(string) bool) {
		for from, more := "", true; more; {
			more = false
			x.entries.Ascend(indexEntry{group: from, order: math.MinInt64}, func(e indexEntry) bool {
				from, more = e.group+"\x00", yield(e.group)
				return false
			})
		}
	}
}
