package courier

import (
	"context"
	"slices"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/publish"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

const (
	// lookBack bounds how old a stop may be that the feed has not told of.
	lookBack = events.Day
	// reportsAtOnce keeps an append short enough not to hold up a hook.
	reportsAtOnce = 128
)

// reportStops tells the senders of what stopped agents have left unread. Whoever published to an
// agent that had stopped already was told so then.
func (c *Courier) reportStops(ctx context.Context) error {
	stops, through, complete := c.feed.Stops(c.reportedThrough)
	var reports []events.Body
	for _, stop := range stops {
		c.withState(func(state lookup.State) {
			a, _ := state.Tree().Agent(stop.Conversation)
			reports = append(reports, unread(state, a, func(n *notices.Notice) bool { return n.Position < stop.Position })...)
		})
	}
	if !complete || !c.lookedBack {
		reports = append(reports, c.missedReports()...)
	}
	if err := c.publishReports(ctx, reports); err != nil {
		return err
	}
	c.reportedThrough, c.lookedBack = through, true
	return nil
}

// missedReports goes through all the agents, for the stops that a node has journaled just before its end.
func (c *Courier) missedReports() (reports []events.Body) {
	state := lookup.State{Fold: c.engine.Snapshot().Fold, Now: c.engine.Now()}
	for _, a := range state.Tree().Prefixed("") {
		if a.StoppedAt > state.Now-lookBack {
			reports = append(reports, unread(state, a, func(n *notices.Notice) bool { return n.CreatedAt < a.StoppedAt })...)
		}
	}
	return reports
}

func unread(state lookup.State, a lineage.Agent, cameBefore func(*notices.Notice) bool) []events.Body {
	if a.StoppedAt == 0 {
		return nil
	}
	left := append(state.Ledger().Inbox(a.Principal(), state.Now), state.Ledger().Upcoming(a.Principal(), state.Now)...)
	return reportsOn(state, a, slices.DeleteFunc(left, func(n notices.Notice) bool { return !cameBefore(&n) }))
}

// reportsOn leaves out those that have been made before.
func reportsOn(state lookup.State, recipient lineage.Agent, list []notices.Notice) (reports []events.Body) {
	for i := range list {
		if report := publish.Report(state, &list[i], recipient); report != nil && state.Ledger().ForeseePublish(report).Status == "" {
			reports = append(reports, report)
		}
	}
	return reports
}

func (c *Courier) publishReports(ctx context.Context, reports []events.Body) error {
	for part := range slices.Chunk(reports, reportsAtOnce) {
		if _, err := c.engine.Append(ctx, part...); err != nil {
			return err
		}
	}
	return nil
}
