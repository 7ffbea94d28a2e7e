package service

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/nats-io/nats.go/micro"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/internal/node"
)

// rawHook takes a host's payload from any NATS client.
func (s *Service) rawHook(client node.Client, r micro.Request) work {
	id := r.Headers().Get(api.HeaderEventID)
	if err := checkHeader(api.HeaderEventID, id); err != nil {
		return refusal(err)
	}
	host := strings.TrimPrefix(r.Subject(), api.SubjectHook)
	receipt := s.Node.Receive(s.Node.Reduce(client, host, cmp.Or(id, hosts.NewEventID()), r.Data()))
	return func() (any, error) { return answer(receipt, r.Reply() != "") }
}

// forwardedHook takes a hook that lineage-hook has reduced, and replies with the answer alone.
func (s *Service) forwardedHook(_ node.Client, r micro.Request) work {
	receipt := s.receiveForwarded(r.Data())
	return func() (any, error) { return forwardedAnswer(receipt, r.Reply() != "") }
}

func (s *Service) receiveForwarded(request []byte) *node.Receipt {
	var delivery hosts.Delivery
	if json.Unmarshal(request, &delivery) != nil {
		delivery = hosts.Reject(hosts.Arrival{ID: hosts.NewEventID()}, "the forwarder's request is malformed")
	}
	return s.Node.Receive(delivery)
}

func forwardedAnswer(receipt *node.Receipt, listening bool) (json.RawMessage, error) {
	reply, err := answer(receipt, listening)
	if api.CodeOf(err) == api.InvalidInput {
		return json.RawMessage(hosts.Silence), nil // it has been counted, so it must not be spooled
	}
	return reply.Answer, err
}

func answer(receipt *node.Receipt, listening bool) (api.HookReply, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	return receipt.Answer(ctx, listening)
}
