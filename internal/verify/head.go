package verify

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/source"
	"github.com/lineage-node/lineage-node/reducer"
)

type entityKey struct{ table, key string }

// String names an entity for people. The parts of a compound key are parted by a space.
func (k entityKey) String() string {
	return strings.TrimSpace(k.table + " " + strings.ReplaceAll(k.key, "\x00", " "))
}

func (v *verifier) compareHead(ending source.Ending) error {
	stored := ending.Head
	damaged := func(format string, args ...any) *Divergence {
		return &Divergence{Position: cmp.Or(v.headAt, v.fold.Position), Cause: api.DamagedHead, Detail: fmt.Sprintf(format, args...)}
	}
	switch {
	case ending.HeadDamage != nil:
		return damaged("%v", ending.HeadDamage)
	case stored == nil:
		return nil
	case v.atHead == nil || stored.Position != v.headAt:
		return damaged("the head claims position %d, where it was not announced or the journal does not reach", stored.Position)
	case stored.Chain != v.atHead.Chain.String() && ending.Chain == "" && len(v.report.NotCompared) > 0:
		return v.chainDiffers("the head")
	case stored.Journal != v.atHead.Journal || stored.Chain != v.atHead.Chain.String():
		return damaged("the head was not taken from this journal: its id or its chain differs")
	}
	replayed := v.atHead.Head()
	if len(stored.Projections) != len(replayed.Projections) {
		return damaged("the head holds %d projections, and the replay %d", len(stored.Projections), len(replayed.Projections))
	}
	for _, want := range replayed.Projections {
		have := stored.Part(want.Name)
		if have.Version != want.Version {
			return damaged("the head has %s at version %d, and the replay at %d", want.Name, have.Version, want.Version)
		}
		if key, recorded, replayed, differs := firstDifference(have.Entities, want.Entities); differs {
			d := damaged("every record agrees with its evidence, but the head holds something else")
			if position, unchecked := v.unchecked[key]; unchecked && position <= v.headAt {
				d.Position, d.Cause = position, api.ChangedReducer
				d.Detail = "the head differs on an entity last changed by this record, which has no first-hand evidence; else the head is damaged"
			}
			d.Entity, d.Differences = key.String(), differences(recorded, replayed)
			return d
		}
		v.report.HeadEntities += len(want.Entities)
	}
	v.report.HeadAt = v.headAt
	return nil
}

// firstDifference walks two lists in the order of heads. An entity that one lacks has nil facts there.
func firstDifference(a, b []reducer.Entity) (key entityKey, inA, inB map[string]string, differs bool) {
	for ; len(a) > 0 || len(b) > 0; a, b = a[1:], b[1:] {
		order := len(b) - len(a)
		if len(a) > 0 && len(b) > 0 {
			order = cmp.Or(strings.Compare(a[0].Table, b[0].Table), strings.Compare(a[0].Key, b[0].Key))
		}
		switch {
		case order < 0:
			return entityKey{a[0].Table, a[0].Key}, present(a[0].Facts), nil, true
		case order > 0:
			return entityKey{b[0].Table, b[0].Key}, nil, present(b[0].Facts), true
		case !maps.Equal(a[0].Facts, b[0].Facts):
			return entityKey{a[0].Table, a[0].Key}, present(a[0].Facts), present(b[0].Facts), true
		}
	}
	return key, nil, nil, false
}

func present(facts map[string]string) map[string]string {
	if facts == nil {
		return map[string]string{}
	}
	return facts
}

func factsIn(head *reducer.Head, key entityKey) map[string]string {
	if head == nil {
		return nil
	}
	for _, part := range head.Projections {
		for _, e := range part.Entities {
			if e.Table == key.table && e.Key == key.key {
				return e.Facts
			}
		}
	}
	return nil
}
