package overview

import (
	"slices"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/reducer"
)

// maxSpells is how many of an agent's earlier activities are kept.
const maxSpells = 100

// Spell is an activity that has ended.
type Spell struct {
	Activity string    `json:"activity"`
	From     time.Time `json:"from"`
	Until    time.Time `json:"until"`
}

type spell struct {
	activity    lineage.Activity
	from, until events.Time
	// position is that of the record that ended it.
	position uint64
}

// spellLog holds the activities that have ended since the node started. The tree has only the present one.
type spellLog struct {
	mu      sync.Mutex
	byAgent map[string][]spell
}

func (l *spellLog) note(applied *reducer.Applied) {
	for _, c := range applied.Changes {
		before, _ := c.Before.(*lineage.Agent)
		after, _ := c.After.(*lineage.Agent)
		switch {
		case before == nil:
		case after == nil:
			l.forget(c.Key)
		case before.Activity != "" && before.Activity != after.Activity:
			l.add(c.Key, spell{before.Activity, before.ActivitySince, endOf(before, after), applied.Position})
		}
	}
}

// endOf gives the time at which the activity of before ended.
func endOf(before, after *lineage.Agent) events.Time {
	switch {
	case before.StoppedAt != 0: // a failure that it stopped with
		return before.StoppedAt
	case after.Activity != "":
		return after.ActivitySince
	}
	return max(after.StoppedAt, after.LastSeenAt)
}

func (l *spellLog) add(conversation string, s spell) {
	if s.until <= s.from {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byAgent == nil {
		l.byAgent = map[string][]spell{}
	}
	kept := l.byAgent[conversation]
	if len(kept) == maxSpells {
		kept = slices.Delete(kept, 0, 1)
	}
	l.byAgent[conversation] = append(kept, s)
}

func (l *spellLog) forget(conversation string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byAgent, conversation)
}

// of lists the spells that had ended by a position.
func (l *spellLog) of(conversation string, position uint64) (spells []Spell) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.byAgent[conversation] {
		if s.position <= position {
			spells = append(spells, Spell{string(s.activity), s.from.UTC(), s.until.UTC()})
		}
	}
	return spells
}
