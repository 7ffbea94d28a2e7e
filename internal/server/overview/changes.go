package overview

import (
	"cmp"
	"sync"

	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
	"github.com/lineage-node/lineage-node/reducer"
)

// changeLog notes which agents and notices have changed, for as long as there is an index to update.
type changeLog struct {
	mu sync.Mutex
	// agents and notices give, by id, the position of the last change.
	agents, notices map[string]uint64
}

func (l *changeLog) begin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.agents == nil {
		l.agents, l.notices = map[string]uint64{}, map[string]uint64{}
	}
}

func (l *changeLog) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.agents, l.notices = nil, nil
}

func (l *changeLog) note(applied *reducer.Applied) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.agents == nil {
		return
	}
	for _, c := range applied.Changes {
		switch row := cmp.Or(c.After, c.Before).(type) {
		case *lineage.Agent:
			l.agents[c.Key] = applied.Position
		case *notices.Notice:
			l.notices[c.Key] = applied.Position
		case *notices.Receipt:
			l.notices[row.Notice] = applied.Position
		}
	}
}

// take gives all that has changed, and keeps for the next time what has changed after a position.
func (l *changeLog) take(position uint64) (agents, notices set) {
	l.mu.Lock()
	defer l.mu.Unlock()
	agents, l.agents = split(l.agents, position)
	notices, l.notices = split(l.notices, position)
	return agents, notices
}

func split(changed map[string]uint64, position uint64) (all set, later map[string]uint64) {
	all, later = set{}, map[string]uint64{}
	for id, at := range changed {
		all[id] = true
		if at > position {
			later[id] = at
		}
	}
	return all, later
}
