package overview

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// maxNotices bounds the open notices of a listing, and its finished ones apart from those.
const maxNotices = 1000

// Request says what to list.
type Request struct {
	Moment
	// Within is how long ago something may have ended and still be listed. Zero has no bound.
	Within time.Duration
	// Limit bounds the agents of the period, and apart from those the ones found. Zero has no bound.
	Limit int
	// Find adds the agents that match it, and Agent that one, whatever the period and the limit.
	Find, Agent string
	// State narrows the notices. Pending includes those that await some of their audience.
	State string
}

// Listing is the agents and notices of one moment.
type Listing struct {
	Position uint64    `json:"position"`
	AsOf     time.Time `json:"asOf"`
	Agents   []Agent   `json:"agents"`
	Notices  []Notice  `json:"notices"`
	// OlderAgents and OlderNotices count what was left out, the latter among those of the state asked for.
	OlderAgents  int `json:"olderAgents"`
	OlderNotices int `json:"olderNotices"`
	// LiveAgents, PendingNotices and FoundAgents count all, listed or not.
	LiveAgents     int `json:"liveAgents"`
	PendingNotices int `json:"pendingNotices"`
	FoundAgents    int `json:"foundAgents"`
}

// Agent is one with what only a page shows of it.
type Agent struct {
	api.Node
	// Edge says how its own parent is known. Resolution is a guess also if one further up is.
	Edge    string  `json:"edge,omitempty"`
	Spells  []Spell `json:"spells,omitempty"`
	Matches []Match `json:"matches,omitempty"`
}

// Notice is one with those whom it has not reached.
type Notice struct {
	api.Notice
	Unreached
}

// List gives the agents by start, and the notices by position.
func (o *Overview) List(ctx context.Context, request Request) (listing Listing, err error) {
	err = o.look(ctx, request.Moment, func(x *index) error {
		var since events.Time
		if request.Within > 0 {
			since = x.Now - events.Time(request.Within.Milliseconds())
		}
		limit := cmp.Or(request.Limit, math.MaxInt)
		found, total := x.find(request.Find, limit)
		chosen := x.chooseAgents(since, limit)
		addWithAncestors(chosen, x.Tree(), request.Agent)
		for conversation := range found {
			addWithAncestors(chosen, x.Tree(), conversation)
		}
		chosenNotices, ofState := x.chooseNotices(since, request.State)
		listing = Listing{
			Position: x.Position, AsOf: x.Now.UTC(), Agents: o.describeAgents(x, chosen, found),
			OlderAgents: x.Tree().Len() - len(chosen), OlderNotices: ofState - len(chosenNotices),
			LiveAgents: x.agents.live.Len(), PendingNotices: x.notices.on(shelf{api.NoticePending, true}).Len(), FoundAgents: total,
		}
		listing.Notices, err = o.describeNotices(ctx, x, chosenNotices)
		return err
	})
	return listing, err
}

// listed leaves out the resolution, which takes a walk to the root and which a search does not need.
func (x *index) listed(conversation string) lineage.Listed {
	a, _ := x.Tree().Agent(conversation)
	return lineage.Listed{Agent: a, State: x.agents.stateOf(&a)}
}

// chooseAgents takes all who need the user, then the live and then those heard since a time, the
// latest first. Each comes with its ancestors.
func (x *index) chooseAgents(since events.Time, limit int) set {
	chosen := set{}
	for _, a := range x.Tree().ListNeedingUser(x.Now) {
		chosen[a.Conversation] = true
	}
	take := func(agents ranking, lowest int64) {
		for item := range agents.between(math.MaxInt64, lowest) {
			if len(chosen) >= limit {
				return
			}
			addWithAncestors(chosen, x.Tree(), item.id)
		}
	}
	take(x.agents.live, math.MinInt64)
	take(x.agents.ended, int64(since))
	return chosen
}

func (o *Overview) describeAgents(x *index, chosen set, found map[string][]Match) []Agent {
	agents := make([]Agent, 0, len(chosen))
	for conversation := range chosen {
		a := x.listed(conversation)
		a.Resolution = x.Tree().Resolution(a.Agent)
		agents = append(agents, Agent{
			Node: view.Listed(x.Tree(), a, x.Now), Edge: string(a.Edge),
			Spells: o.spells.of(conversation, x.Position), Matches: found[conversation],
		})
	}
	slices.SortFunc(agents, func(a, b Agent) int {
		return cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.Conversation, b.Conversation))
	})
	return agents
}

// chooseNotices takes the newest open ones, the pending before the others, and those that have finished
// last since a time. It also counts all of that state.
func (x *index) chooseNotices(since events.Time, state string) (chosen []notices.Notice, total int) {
	var pending, open, finished []ranked
	for s, shelved := range x.notices.shelves {
		if state != "" && s.state != state {
			continue
		}
		total += shelved.Len()
		switch {
		case !s.open:
			finished = append(finished, shelved.top(maxNotices, int64(since))...)
		case s.state == api.NoticePending:
			pending = shelved.top(maxNotices, 0)
		default:
			open = append(open, shelved.top(maxNotices, 0)...)
		}
	}
	open = slices.Concat(pending, open)
	slices.SortFunc(finished, highestFirst)
	for _, item := range slices.Concat(open[:min(len(open), maxNotices)], finished[:min(len(finished), maxNotices)]) {
		n, _ := x.Ledger().Notice(item.id)
		chosen = append(chosen, n)
	}
	slices.SortFunc(chosen, inOrderOfPublication)
	return chosen, total
}

func inOrderOfPublication(a, b notices.Notice) int { return cmp.Compare(a.Position, b.Position) }

// describeNotices leaves out those that the authoriser does not let the user read.
func (o *Overview) describeNotices(ctx context.Context, x *index, list []notices.Notice) ([]Notice, error) {
	readable, _, err := o.policy.Filter(ctx, api.PhaseRead, access.Requester{Actor: o.client.Actor}, list)
	described := make([]Notice, len(readable))
	for i := range readable {
		n := &readable[i]
		described[i] = Notice{view.NamedNotice(x.Fold, n, x.Now), x.notices.audiences.unreached[n.ID]}
	}
	return described, err
}
