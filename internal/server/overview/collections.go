package overview

import (
	"cmp"
	"iter"
	"math"

	"github.com/tidwall/btree"
)

// set holds ids.
type set map[string]bool

// groups holds sets by key, and no empty one.
type groups[Key comparable] map[Key]set

func (g groups[Key]) add(key Key, id string) {
	if g[key] == nil {
		g[key] = set{}
	}
	g[key][id] = true
}

func (g groups[Key]) remove(key Key, id string) {
	delete(g[key], id)
	if len(g[key]) == 0 {
		delete(g, key)
	}
}

// ranked is an id with a time or a position.
type ranked struct {
	rank int64
	id   string
}

// ranking orders ids, the highest rank first.
type ranking struct{ *btree.BTreeG[ranked] }

func highestFirst(a, b ranked) int {
	if a.rank != b.rank {
		return cmp.Compare(b.rank, a.rank)
	}
	return cmp.Compare(a.id, b.id)
}

func newRanking() ranking {
	before := func(a, b ranked) bool { return highestFirst(a, b) < 0 }
	return ranking{btree.NewBTreeGOptions(before, btree.Options{NoLocks: true})}
}

// between yields those from the rank highest down to lowest, both included.
func (r ranking) between(highest, lowest int64) iter.Seq[ranked] {
	return func(yield func(ranked) bool) {
		r.Ascend(ranked{rank: highest}, func(item ranked) bool { return item.rank >= lowest && yield(item) })
	}
}

// top gives up to limit of the highest, down to the rank lowest.
func (r ranking) top(limit int, lowest int64) (items []ranked) {
	for item := range r.between(math.MaxInt64, lowest) {
		if len(items) == limit {
			break
		}
		items = append(items, item)
	}
	return items
}
