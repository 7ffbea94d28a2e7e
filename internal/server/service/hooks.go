package service

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/pipeline"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// rawHook takes a host's payload from any NATS client.
func (s *Service) rawHook(client lookup.Client, r micro.Request) work {
	id := r.Headers().Get(api.HeaderEventID)
	if err := checkHeader(api.HeaderEventID, id); err != nil {
		return refusal(err)
	}
	host := strings.TrimPrefix(r.Subject(), api.SubjectHook)
	delivery := s.Node.Hooks.Reduce(client, host, cmp.Or(id, hosts.NewEventID()), r.Data())
	if delivery.Hook != nil && r.Headers().Get(api.HeaderWake) == "true" {
		delivery.Hook.Consent = events.ConsentToHold // only lineage-hook hangs bells
	}
	hook := s.Node.Hooks.Receive(delivery, pipeline.Sender{Listens: r.Reply() != ""})
	return func() (any, error) {
		answer, err := run(hook)
		if err != nil {
			return nil, err
		}
		reply := hook.Reply(answer)
		reply.Answer = hosts.Exchange{Hook: delivery.Hook, Payload: r.Data()}.Finish(reply.Answer)
		return reply, nil
	}
}

// forwardedHook takes a hook that lineage-hook has reduced, and replies with the answer alone.
func (s *Service) forwardedHook(_ lookup.Client, r micro.Request) work {
	request := s.parseForwarded(r.Data())
	hook := s.Node.Hooks.Receive(request.Delivery, pipeline.Sender{Listens: r.Reply() != "", Confirms: request.Confirms == wire.BySubject})
	return func() (any, error) {
		defer func() {
			if hook.Handover != nil {
				s.working.Go(hook.Handover.Await)
			}
		}()
		return runForwarded(hook, request.Hook)
	}
}

// confirm takes a remote forwarder's word on an answer.
func (s *Service) confirm(message *nats.Msg) {
	var confirmation wire.Confirmation
	if json.Unmarshal(message.Data, &confirmation) == nil {
		s.Node.Hooks.Confirm(confirmation)
	}
	_ = message.Respond([]byte("{}")) // the sender only waits to know that it may leave
}

func (s *Service) parseForwarded(body []byte) (request wire.Request) {
	if json.Unmarshal(body, &request) != nil {
		return wire.Request{Delivery: hosts.Reject(hosts.Arrival{ID: hosts.NewEventID()}, "the forwarder's request is malformed")}
	}
	if hook := request.Hook; hook != nil {
		hook.Machine = home.LastingMachine(hook.Machine, s.Machine)
	}
	return request
}

// runForwarded gives what the forwarder is to print.
func runForwarded(hook *pipeline.Hook, event *events.Hook) (json.RawMessage, error) {
	answer, err := run(hook)
	if api.CodeOf(err) == api.InvalidInput {
		return json.RawMessage(hosts.Silence), nil // it has been counted, so it must not be spooled
	} else if err != nil {
		return nil, err
	}
	return hosts.Word(event, answer), nil
}

func run(hook *pipeline.Hook) (hosts.Answer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	return hook.Run(ctx)
}
