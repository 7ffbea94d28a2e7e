package demo

import (
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// beat is the time between two hooks of a scene, at a pace of 1.
const beat = 100 * time.Millisecond

// scene plays agents that no host runs. It keeps its first failure in err and then does nothing,
// so that a script need not check each step.
type scene struct {
	*Stage
	ctx  context.Context
	pace Pace
	err  error
}

func (s *scene) do(step func() error) {
	if s.err == nil && pause.For(s.ctx, time.Duration(s.pace)*beat) {
		s.err = step()
	}
}

// actor is one agent of a scene.
type actor struct {
	*scene
	// speaker has the fields that all its hooks share.
	speaker events.Hook
}

// actorOf takes over the speaker of a hook.
func (s *scene) actorOf(h *events.Hook) actor {
	return actor{s, events.Hook{
		Host: h.Host, Machine: h.Machine, Conversation: h.Conversation, Root: h.Root, Session: h.Session, AgentType: h.AgentType,
		Workspace: h.Workspace, Repository: h.Repository, Branch: h.Branch, Consent: h.Consent,
	}}
}

// root has a person prompt a new agent in a worktree.
func (s *scene) root(host, name, top string) actor {
	id, machine := hosts.NewEventID(), s.Home.Machine()
	place, _ := worktree.Find(top, machine)
	a := s.actorOf(&events.Hook{
		Host: host, Machine: machine, Conversation: id, Root: id, Session: id, Workspace: top, Repository: place.Repository, Branch: place.Branch,
	})
	a.send("UserPromptSubmit", events.TurnStart, func(h *events.Hook) { h.Title, h.Trigger = name, events.ByPerson })
	return a
}

// withBell gives the consent to wake it. That is only for a host which watches its bell: for another,
// the node would run the real program.
func (a actor) withBell() actor {
	a.speaker.Consent = events.ConsentToRing
	a.do(func() error { return bell.Of(a.Home, a.speaker.Host, a.speaker.Conversation).Hang(bell.Address{}) })
	return a
}

func (a actor) send(event string, kind events.Kind, details ...func(*events.Hook)) {
	a.do(func() error {
		h := a.speaker
		h.ID, h.ObservedAt, h.Event, h.Kind = hosts.NewEventID(), events.TimeOf(time.Now()), event, kind
		for _, detail := range details {
			detail(&h)
		}
		a.cast.Store(h.Conversation, &h)
		return a.client.Request(a.ctx, wire.SubjectForward, wire.Delivery{Hook: &h}, new(json.RawMessage))
	})
}

func calling(tool string) func(*events.Hook) {
	call := &events.Call{ID: hosts.NewEventID(), Tool: tool}
	return func(h *events.Hook) { h.Call = call }
}

func (a actor) spawn(label string) actor {
	child := a
	child.speaker.Conversation, child.speaker.AgentType = hosts.NewEventID(), "general-purpose"
	child.send("SubagentStart", events.AgentStart, func(h *events.Hook) { h.Origin = &events.Origin{Parent: a.speaker.Conversation, Label: label} })
	return child
}

// read is a step at which it is shown its notices.
func (a actor) read() { a.send("PreToolUse", events.ToolBefore, calling("Read")) }

func (a actor) edit(file, old, replacement string) {
	call, place := calling("Edit"), a.speaker
	writing := func(h *events.Hook) {
		h.Writes = []events.Write{{Path: file, Worktree: place.Workspace, Repository: place.Repository, Branch: place.Branch}}
	}
	a.send("PreToolUse", events.ToolBefore, call, writing)
	a.do(func() error { return replaceIn(filepath.Join(place.Workspace, file), old, replacement) })
	a.send("PostToolUse", events.ToolAfter, call, writing)
}

// askPermission returns the approval, which ends the call.
func (a actor) askPermission() (approve func()) {
	call := calling("Bash")
	a.send("PreToolUse", events.ToolBefore, call)
	a.send("PermissionRequest", events.Permission, call)
	return func() { a.send("PostToolUse", events.ToolAfter, call) }
}

func (a actor) publish(request api.PublishRequest) (id string) {
	request.As = a.speaker.Conversation
	a.do(func() error {
		reply, err := a.client.Publish(a.ctx, request)
		id = reply.Notice.ID
		return err
	})
	return id
}

func (a actor) reserve(pattern, reason string) {
	a.do(func() error {
		command := api.PluginCommand{Plugin: "proximity", Command: "reserve", Args: []string{pattern}, Flags: map[string]string{"reason": reason}, As: a.speaker.Conversation}
		err := a.client.RunCommand(a.ctx, command, new(json.RawMessage))
		if api.CodeOf(err) == api.NotFound {
			return nil // the plugin is switched off
		}
		return err
	})
}
