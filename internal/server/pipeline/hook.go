package pipeline

import (
	"context"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/render/frame"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/pluginhost"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
	"github.com/lineage-node/lineage-node/reducer"
)

// Hook is one live hook on its way through the pipeline.
type Hook struct {
	// Handover is set by [Hook.Run] if the answer may have spent notices, and its sender confirms.
	// The caller must await it, even after an error.
	Handover *Handover

	pipeline *Pipeline
	sender   Sender
	// event is nil if the hook is rejected.
	event      *events.Hook
	rejected   *events.Rejected
	submission *engine.Submission
	// earlier is closed when the previous request with this event id has been answered, and done
	// when this one has.
	earlier, done chan struct{}

	// The record stage finds these.
	applied *reducer.Applied
	speaker events.Principal
	lineage api.Observed[api.Lineage]
	// ringOutstanding is whether the speaker has been rung, and that has not come back as a prompt.
	ringOutstanding bool
	// deniable is whether a guard may refuse the call.
	deniable bool
	// ring is the step that the decision takes in waking the speaker.
	ring events.RingStep
	// shown is the notices in the answer.
	shown []notices.Notice
}

// Run takes a hook through its stages, and returns what to tell its host.
func (h *Hook) Run(ctx context.Context) (hosts.Answer, error) {
	defer h.finish()
	if err := h.record(ctx); err != nil {
		return hosts.Answer{}, err
	}
	// A retry gets the first request's answer, and a hook that comes after the fact causes nothing.
	if !h.isRetry() && h.event.Via == "" {
		writes := h.route(ctx)
		decision := h.decide(ctx, writes)
		if err := h.commit(ctx, writes, decision); err != nil {
			return hosts.Answer{}, err
		}
	}
	return h.answer(), nil
}

// record waits until the hook is durable and folded, and finds its speaker. It then waits for the
// earlier answers on which this one depends.
func (h *Hook) record(ctx context.Context) error {
	applied, err := h.submission.Wait(ctx)
	if err != nil {
		return err
	}
	if h.event == nil {
		return api.Errorf(api.InvalidInput, "the hook was rejected: %s", h.rejected.Reason)
	}
	h.applied = &applied[0]
	if h.isRetry() {
		h.awaitFirstTry(ctx)
	}
	h.pipeline.Engine.View(func(f *projections.Fold) {
		agent := f.Tree().Speaker(h.event)
		h.speaker, h.lineage = agent.Principal(), view.Lineage(f.Tree(), agent)
		h.ringOutstanding = f.Tree().Waking(agent.Conversation).RungAt != 0
		h.deniable = h.sender.Listens && hosts.Takes(h.event, hosts.Denial) && f.Versions().Lineage >= lineage.VersionActivity
	})
	if h.maySpend() {
		h.awaitTurn()
	}
	return nil
}

// route runs the plugins. What they write is held back for the commit.
func (h *Hook) route(ctx context.Context) pluginhost.Writes {
	return h.pipeline.Plugins.Route(ctx, h.event, h.lineage, h.deniable)
}

// decision is all that a hook causes, as records: the routes' writes first, then the node's own.
type decision struct {
	at      events.Time
	records []events.Body
}

// decide stores nothing. Whatever the answer is to say must be among its records.
func (h *Hook) decide(ctx context.Context, writes pluginhost.Writes) decision {
	d := decision{at: h.pipeline.Engine.Now(), records: writes.Records}
	var admission *events.Admitted
	if h.maySpend() && !writes.Denies {
		admission = h.chooseNotices(ctx, d)
	}
	if admission != nil {
		d.records = append(d.records, admission)
	}
	h.ring = h.ringStep(d.at, admission)
	if h.ring != "" {
		d.records = append(d.records, &events.Ring{Conversation: h.event.Conversation, Step: h.ring})
	}
	return d
}

// commit makes the hook's one further append, if there is anything to put in it.
func (h *Hook) commit(ctx context.Context, writes pluginhost.Writes, d decision) error {
	if len(d.records) == 0 {
		return nil
	}
	if !slices.ContainsFunc(d.records, bearsOnAnswer) {
		submission := h.pipeline.Engine.SubmitLater(d.at, d.records...) // the next hook is queued behind it
		go writes.Await(context.WithoutCancel(ctx), submission)         //nolint:errcheck // it has been counted
		return nil
	}
	err := writes.Await(ctx, h.pipeline.Engine.Submit(d.at, d.records...))
	if err != nil && h.maySpend() {
		h.beginHandover() // the admission may be stored all the same
	}
	return err
}

// Reply gives an answer with the facts behind it, for a client that is no forwarder.
func (h *Hook) Reply(answer hosts.Answer) api.HookReply {
	reply := api.HookReply{Position: h.applied.Position, Lineage: h.lineage, Answer: hosts.Word(h.event, answer)}
	h.pipeline.Engine.View(func(f *projections.Fold) {
		reply.Notices = view.OwnNotices(f.Ledger(), h.shown, h.speaker.Conversation(), 0)
	})
	return reply
}

func (h *Hook) isRetry() bool { return h.applied.Outcome.Status == lineage.Duplicate }

// maySpend reports whether this request may spend notices: its answer must reach a model.
func (h *Hook) maySpend() bool {
	switch {
	case !h.sender.Listens || h.event.Via != "" || h.isRetry() || h.applied.Outcome.Status == lineage.Resumed:
		return false
	case h.applied.Outcome.Status == lineage.Held:
		return hosts.HoldCarries(h.event)
	case h.ringOutstanding && hosts.Takes(h.event, hosts.Greeting):
		return false // the prompt that follows may be that ring, and would be dismissed with what this had spent
	}
	return hosts.Carries(h.event)
}

// bearsOnAnswer is false only for a plugin's state.
func bearsOnAnswer(body events.Body) bool {
	_, isState := body.(*events.Plugin)
	return !isState
}

// chooseNotices picks what fits one answer, among the notices that are due and those that the
// decision so far publishes. It returns nil if there is nothing to record.
func (h *Hook) chooseNotices(ctx context.Context, d decision) *events.Admitted {
	var due []notices.Notice
	h.pipeline.Engine.View(func(f *projections.Fold) {
		// The fold's own list will not do: notices may have been given back since.
		due = f.Ledger().Due(h.speaker, d.at)
		for _, body := range d.records {
			if p, isNotice := body.(*events.Published); isNotice && f.Ledger().ForeseePublish(p).Status == "" {
				draft := notices.Draft(p, d.at)
				draft.Position = f.Position + 1
				if f.Ledger().Obstacle(&draft, h.speaker, d.at).Cause == 0 {
					due = append(due, draft)
				}
			}
		}
	})
	slices.SortStableFunc(due, notices.ByUrgency)
	allowed, denied, err := h.pipeline.Policy.Filter(ctx, api.PhaseDeliver, access.Requester{Principal: h.speaker}, due)
	if err != nil {
		h.pipeline.Log.Warn("a hook gets no notices", "error", err)
	}
	fit := frame.Fit(allowed)
	if h.event.Trigger == events.ByRing && !slices.ContainsFunc(allowed, func(n notices.Notice) bool { return n.Wakes() }) {
		fit = 0 // the others are not worth a turn
	}
	if fit == 0 && len(denied) == 0 {
		return nil
	}
	ids := notices.IDs(allowed[:fit])
	return &events.Admitted{InvocationID: h.event.ID, Principal: h.speaker, NoticeIDs: &ids, DeniedIDs: denied, Waiting: len(allowed) - fit}
}
