package seek

import (
	"context"
	"math"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

// Where no span helps, a search by time reads this many messages at first, and at most.
const firstStep, maxStep = 256, 1 << 16

// LastBy gives the position of the last record up to end that is stamped no later than t. If there is
// none it gives 0, and the earliest time of any record.
//
// A clock may step back, so the stamps are in no order that a bisection could use. It goes
// backwards, and reads no span whose records are all too late.
func (x *Index) LastBy(ctx context.Context, end journal.Boundary, t events.Time) (position uint64, earliest events.Time, err error) {
	spans, base := x.spans(), x.journal.Base().Sequence
	last, position := end.Sequence, end.Position
	earliest = math.MaxInt64
	for step := uint64(firstStep); last > 0; step = min(2*step, maxStep) {
		var below span
		for len(spans) > 0 && spans[len(spans)-1].Last > last {
			spans = spans[:len(spans)-1]
		}
		if len(spans) > 0 {
			below = spans[len(spans)-1]
		}
		first := max(last-min(step, last), below.Last) + 1
		switch {
		case below.Last == last && below.Earliest > t:
			earliest = min(earliest, below.Earliest)
			last, position = below.First-1, below.After
			continue
		case below.Last == last:
			first = below.First
		}
		for _, edge := range []uint64{base + 1, x.firstAtHand} { // what lies before either need not be at hand
			if last >= edge {
				first = max(first, edge)
			}
		}
		stamps, err := x.stamps(ctx, first, last)
		if err != nil {
			return 0, 0, err
		}
		for _, stamp := range slices.Backward(stamps) {
			if stamp <= t {
				return position, 0, nil
			}
			earliest = min(earliest, stamp)
			position--
		}
		last = first - 1
	}
	return 0, earliest, nil
}

func (x *Index) spans() (spans []span) {
	for _, s := range slices.Concat(x.runs...) {
		spans = append(spans, s.Spans...)
	}
	return spans
}

// stamps gives the time of each record in a run of messages.
func (x *Index) stamps(ctx context.Context, first, last uint64) (stamps []events.Time, err error) {
	err = x.journal.Read(ctx, first, last, func(m journal.Message) error {
		entries, err := events.DecodePack(m.Pack)
		if err != nil {
			return api.Errorf(api.Corrupt, "message %d of the journal cannot be read: %v; see lineage-node verify", m.Sequence, err)
		}
		for _, entry := range entries {
			stamps = append(stamps, entry.At)
		}
		return nil
	})
	return stamps, err
}
