package demo

import (
	"context"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/pause"
)

// thinking is how long the agents take to send their next hook, so that a notice is seen to wait.
const thinking = 1500 * time.Millisecond

// Linger keeps the agents of a story responsive until ctx ends. The first notice's recipient
// acknowledges it, and each new notice makes those who are at work take a step.
func (s *Stage) Linger(ctx context.Context, story Story) error {
	first, err := s.client.Show(ctx, api.NoticeRequest{ID: story.Notices[0].ID})
	if err != nil {
		return err
	}
	if _, err := s.client.Acknowledge(ctx, api.NoticeRequest{ID: first.ID, Caller: api.Caller{As: first.Recipient.Conversation}}); err != nil {
		return err
	}
	// From the start, since the user may have sent one while the recording played.
	for change, err := range s.client.Watch(ctx, api.WatchRequest{Notices: true, After: &first.Position}) {
		if err == nil && change.What == "published" && change.Notice.Recipient.Actor == "" {
			pause.For(ctx, time.Until(change.At.Add(thinking)))
			err = s.react(ctx, change.Notice)
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// react does what the forecast of a notice has said: only an agent at work takes a step, and an idle
// one only if it is woken. The one whom a person has written to answers.
func (s *Stage) react(ctx context.Context, notice *api.Notice) error {
	tree, err := s.client.Tree(ctx, api.TreeRequest{})
	if err != nil {
		return err
	}
	reaction := &scene{Stage: s, ctx: ctx}
	for _, agent := range tree.Nodes {
		last, _ := s.cast.Load(agent.Conversation)
		h, isCast := last.(*events.Hook)
		if !isCast {
			continue
		}
		a := reaction.actorOf(h)
		isRecipient := notice.Recipient.Conversation == agent.Conversation
		isWoken := isRecipient && notice.Wake && h.Consent != "" && agent.Activity == api.ActivityIdle
		switch {
		case isWoken:
			a.send("UserPromptSubmit", events.TurnStart, func(h *events.Hook) { h.Trigger = events.ByRing })
		case agent.Activity == api.ActivityWorking:
			a.read()
		default:
			continue
		}
		if isRecipient && notice.Publisher.Via != "" && notice.Publisher.Via != api.ViaNode {
			a.answer(notice.ID)
		}
		if isWoken {
			a.send("Stop", events.TurnEnd)
		}
	}
	return reaction.err
}

// answer replies to a notice if it has been shown, and not withdrawn or held back.
func (a actor) answer(id string) {
	if notice, err := a.client.Show(a.ctx, api.NoticeRequest{ID: id}); err == nil && notice.State == api.NoticeAttempted {
		a.publish(api.PublishRequest{ReplyTo: id, Text: "Understood. (The demo's agents always say so.)"})
	}
}
