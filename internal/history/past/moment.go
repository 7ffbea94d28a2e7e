// Package past finds the state of a journal at an earlier moment, or at its end, without a node.
// A node uses only its [Moment], so that both read and refuse a request alike.
package past

import (
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/words"
)

// Moment is a position of the journal, or a time. The zero value is the present.
//
// A time stands for the last record that is stamped no later. So if the node's clock stepped back
// and showed a time twice, the second counts, and a clock that once ran ahead hides nothing.
type Moment struct {
	Position uint64
	Time     events.Time
}

// Parse reads the fields at and when of a request.
func Parse(at uint64, when string, now events.Time) (Moment, error) {
	if when == "" {
		return Moment{Position: at}, nil
	}
	if at != 0 {
		return Moment{}, api.Errorf(api.InvalidInput, "at and when exclude each other")
	}
	t, err := words.ParseMoment(when, now.UTC().Local())
	switch {
	case err != nil:
		return Moment{}, api.Errorf(api.InvalidInput, "when %v", err)
	case events.TimeOf(t) > now:
		return Moment{}, api.Errorf(api.InvalidInput, "%s is in the future: it is now %s", words.Stamp(t), words.Stamp(now.UTC()))
	case !events.TimeOf(t).Valid():
		return Moment{}, api.Errorf(api.NotFound, "%s is before the journal begins", words.Stamp(t))
	}
	return Moment{Time: events.TimeOf(t)}, nil
}

// Find gives the position for which m stands in a journal that ends at end. lastBy gives the last
// record that is stamped no later than a time, or else 0 and the earliest time of any.
func (m Moment) Find(end uint64, lastBy func(events.Time) (position uint64, earliest events.Time, err error)) (uint64, error) {
	if m.Position > end {
		return 0, errAfterEnd(m.Position, end)
	}
	if m.Time == 0 {
		return m.Position, nil
	}
	position, earliest, err := lastBy(m.Time)
	if err == nil && position == 0 {
		err = errBeforeStart(m.Time, earliest)
	}
	return position, err
}

// includes reports whether a record may be the one that m stands for.
func (m Moment) includes(position uint64, at events.Time) bool {
	return position == m.Position || at <= m.Time
}

// errAfterEnd refuses a position that the journal has not reached.
func errAfterEnd(position, end uint64) error {
	return api.Errorf(api.NotFound, "at is %d, but the journal ends at position %d", position, end)
}

// errBeforeStart refuses a time before that of every record.
func errBeforeStart(t, start events.Time) error {
	return api.Errorf(api.NotFound, "%s is before the journal begins, at %s", words.Stamp(t.UTC()),
		words.Stamp(start.UTC().Add(time.Second-time.Millisecond))) // rounded up, so that it can be asked for
}

// ErrOtherRules refuses a state that this build would fold otherwise than the one that wrote the records.
func ErrOtherRules(from uint64) error {
	return api.Errorf(api.Corrupt, "this build's rules make something else of the journal from position %d on, so the history there would be wrong; see lineage-node verify", from)
}
