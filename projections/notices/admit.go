package notices

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// invocation is the answer that one request got, kept so that a retry gets the same and a
// release can undo it.
type invocation struct {
	Conversation string
	// Notices holds ids in the order shown, joined by NUL.
	Notices  string
	Waiting  int
	Released bool
	At       events.Time
}

func (i *invocation) Facts(f *reducer.Facts) {
	f.String("conversation", &i.Conversation)
	f.String("notices", &i.Notices)
	f.Int("waiting", &i.Waiting)
	f.Bool("released", &i.Released)
	f.Time("at", &i.At)
}

func (i *invocation) ids() []string {
	return strings.FieldsFunc(i.Notices, func(r rune) bool { return r == 0 })
}

// Due lists what an admission for p would take at the given time, in the order of
// [ByUrgency]. It looks only at p's own recipients, so notices for others cost nothing.
func (l *Ledger) Due(p events.Principal, at events.Time) (due []Notice) {
	held := axesHeld(p)
	for shape := range l.shapes.Groups() {
		recipient, complete := held.cut(shape)
		if !complete {
			continue
		}
		for n := range l.byRecipient.Rows(recipient.key()) {
			if l.Obstacle(&n, p, at).Cause == 0 {
				due = append(due, n)
			}
		}
	}
	slices.SortFunc(due, ByUrgency)
	return due
}

// ByUrgency orders notices by priority, then by age. Age is journal order, not a time.
func ByUrgency(a, b Notice) int {
	return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(a.Position, b.Position))
}

// Answer returns the notices that an invocation took and how many it left waiting. A caller who
// borrows another's invocation id gets nothing.
func (l *Ledger) Answer(invocationID string, p events.Principal) (shown []Notice, waiting int) {
	i, _ := l.invocations.Get(invocationID)
	if i.Released || i.Conversation != "" && i.Conversation != p.Conversation() {
		return nil, 0
	}
	for _, id := range i.ids() {
		if n, found := l.notices.Get(id); found && Matches(&n, p) {
			shown = append(shown, n)
		}
	}
	return shown, i.Waiting
}

func (c change) admit(a *events.Admitted) reducer.Outcome {
	if earlier, found := c.invocations.Get(a.InvocationID); earlier.Released {
		return reducer.Outcome{Status: Released}
	} else if found {
		return reducer.Outcome{Status: Replayed}
	}
	for _, id := range a.DeniedIDs {
		c.deny(id, a.Principal)
	}
	var chosen, taken []string
	if a.NoticeIDs != nil {
		chosen = *a.NoticeIDs
	} else {
		for _, n := range c.Due(a.Principal, c.at) {
			chosen = append(chosen, n.ID)
		}
	}
	seen := make(map[string]bool, len(chosen))
	for _, id := range chosen {
		if !seen[id] && c.attempt(id, a.Principal) {
			taken = append(taken, id)
		}
		seen[id] = true
	}
	c.invocations.Put(a.InvocationID, invocation{
		Conversation: a.Principal.Conversation(), Notices: strings.Join(taken, "\x00"), Waiting: a.Waiting, At: c.at,
	})
	return reducer.Outcome{Keys: taken}
}

// admissible checks a notice again: another admission may have come between choice and record.
func (c change) admissible(id string, p events.Principal) (Notice, bool) {
	n, found := c.notices.Get(id)
	return n, found && c.Obstacle(&n, p, c.at).Cause == 0
}

func (c change) attempt(id string, p events.Principal) bool {
	n, ok := c.admissible(id, p)
	if !ok {
		return false
	}
	r := c.receipt(id, p.Conversation())
	r.Attempts++
	r.AttemptedAt = cmp.Or(r.AttemptedAt, c.at)
	c.putReceipt(r)
	n.State = Attempted
	if n.Attempts++; !n.forEach() && n.Attempts >= n.budget() {
		n.FinishedAt = c.at
	}
	c.put(n)
	return true
}

// deny keeps a notice from one caller. A pending notice that has only one recipient to reach
// becomes unavailable.
func (c change) deny(id string, p events.Principal) {
	n, ok := c.admissible(id, p)
	if !ok {
		return
	}
	r := c.receipt(id, p.Conversation())
	r.DeniedAt = c.at
	c.putReceipt(r)
	if n.State == Pending && n.sharesOutcome() {
		c.finish(n, Unavailable)
	}
}

// sharesOutcome reports whether what one recipient does settles the notice for all.
func (n *Notice) sharesOutcome() bool { return !n.forEach() || n.Recipient.Conversation != "" }

// release gives back what an invocation spent, and bars it from spending later.
func (c change) release(invocationID string) {
	i, _ := c.invocations.Get(invocationID)
	if i.Released {
		return
	}
	c.invocations.Put(invocationID, invocation{Released: true, At: c.at})
	for _, id := range i.ids() {
		n, _ := c.notices.Get(id)
		r := c.receipt(id, i.Conversation)
		if n.State != Attempted || r.Attempts == 0 {
			continue // acknowledged, expired and withdrawn notices stay so
		}
		if r.Attempts--; r.Attempts == 0 {
			r.AttemptedAt = 0
		}
		c.putReceipt(r)
		if n.Attempts--; n.Attempts == 0 {
			n.State = Pending
		}
		n.FinishedAt = 0
		c.put(n)
	}
}
