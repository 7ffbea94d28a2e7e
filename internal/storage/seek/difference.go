package seek

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/reducer"
)

// difference leads from one state to a later one. Most agents and notices of a week stand still
// between two snapshots, so it is far smaller than the state.
type difference struct {
	// State is the later head with only the entities that are new or have changed.
	State   reducer.Head `json:"state"`
	Removed []entityName `json:"removed,omitempty"`
}

type entityName struct {
	Projection string `json:"projection"`
	Table      string `json:"table"`
	Key        string `json:"key"`
}

// entities is a state by the names of its entities.
type entities map[entityName]reducer.Entity

func (all entities) add(head *reducer.Head) {
	for _, part := range head.Projections {
		for _, e := range part.Entities {
			all[entityName{part.Name, e.Table, e.Key}] = e
		}
	}
}

func differenceOf(earlier, later *reducer.Head) *difference {
	left := entities{}
	left.add(earlier)
	d := &difference{State: withoutEntities(later)}
	for i, part := range later.Projections {
		changed := &d.State.Projections[i]
		for _, e := range part.Entities {
			name := entityName{part.Name, e.Table, e.Key}
			if before, found := left[name]; !found || !maps.Equal(before.Facts, e.Facts) {
				changed.Entities = append(changed.Entities, e)
			}
			delete(left, name)
		}
	}
	d.Removed = slices.Collect(maps.Keys(left))
	return d
}

func withoutEntities(head *reducer.Head) reducer.Head {
	bare := *head
	bare.Projections = nil
	for _, part := range head.Projections {
		bare.Projections = append(bare.Projections, reducer.ProjectionHead{Name: part.Name, Version: part.Version})
	}
	return bare
}

// stateAfter gives the head to which differences lead. The first must be a whole state.
func stateAfter(differences []*difference) *reducer.Head {
	all := entities{}
	for _, d := range differences {
		all.add(&d.State)
		for _, name := range d.Removed {
			delete(all, name)
		}
	}
	head := withoutEntities(&differences[len(differences)-1].State)
	for i := range head.Projections {
		part := &head.Projections[i]
		for name, e := range all {
			if name.Projection == part.Name {
				part.Entities = append(part.Entities, e)
			}
		}
		slices.SortFunc(part.Entities, inOrderOfHeads)
	}
	return &head
}

func inOrderOfHeads(a, b reducer.Entity) int {
	return cmp.Or(strings.Compare(a.Table, b.Table), strings.Compare(a.Key, b.Key))
}

// sizeOf is about how many bytes a head's entities take before compression.
func sizeOf(head *reducer.Head) (bytes int) {
	for _, part := range head.Projections {
		for _, e := range part.Entities {
			bytes += len(e.Table) + len(e.Key)
			for name, value := range e.Facts {
				bytes += len(name) + len(value)
			}
		}
	}
	return bytes
}
