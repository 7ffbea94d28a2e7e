package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"runtime/debug"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/broker"
	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/internal/node"
)

// operation serves a JSON request with one of the node's methods.
func operation[Request, Reply any](s *Service, subject string, do func(context.Context, node.Client, Request) (Reply, error)) endpoint {
	name := strings.ReplaceAll(strings.TrimPrefix(subject, "lineage.v1."), ".", "-")
	return endpoint{name, subject, func(r micro.Request) {
		s.serve(name, r, s.queries, func(client node.Client) work {
			return func() (any, error) {
				var request Request
				if err := decode(r.Data(), &request); err != nil {
					return nil, err
				}
				ctx, cancel := context.WithTimeout(s.closing, queryTimeout)
				defer cancel()
				return do(ctx, client, request)
			}
		})
	}}
}

// work is the part of a request that may take time.
type work func() (reply any, err error)

// serve runs begin in the order in which a subject's requests arrive, and its work beside others.
func (s *Service) serve(name string, r micro.Request, slots chan struct{}, begin func(node.Client) work) {
	began := time.Now()
	answer := func(reply any, err error) {
		if err = s.respond(r, reply, err); s.Answered != nil {
			s.Answered(name, api.CodeOf(err), time.Since(began))
		}
	}
	s.open.RLock()
	defer s.open.RUnlock()
	client, err := s.clientOf(r)
	if err == nil {
		err = s.reserve(r, slots)
	}
	if err != nil {
		answer(nil, err)
		return
	}
	var rest work
	_, err = s.guard(func() (any, error) { rest = begin(client); return nil, nil })
	s.working.Go(func() {
		defer s.release(r, slots)
		if err != nil {
			answer(nil, err)
		} else {
			answer(s.guard(rest))
		}
	})
}

// reserve takes a slot. A request that nobody waits for cannot be told to try again, so it waits.
func (s *Service) reserve(r micro.Request, slots chan struct{}) error {
	if s.closing.Err() != nil {
		return api.Errorf(api.Unavailable, "the node is stopping")
	}
	held := s.heldBytes.Add(int64(len(r.Data())))
	if r.Reply() == "" {
		slots <- struct{}{}
		return nil
	}
	if held <= maxHeldBytes {
		select {
		case slots <- struct{}{}:
			return nil
		default:
		}
	}
	s.heldBytes.Add(-int64(len(r.Data())))
	return api.Errorf(api.Unavailable, "the node is overloaded; try again")
}

func (s *Service) release(r micro.Request, slots chan struct{}) {
	s.heldBytes.Add(-int64(len(r.Data())))
	<-slots
}

// guard keeps a fault in one request from ending the node for every agent.
func (s *Service) guard(w work) (reply any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("a request failed", "panic", cause, "stack", string(debug.Stack()))
			err = api.Errorf(api.Unavailable, "the node failed on this request; its log has the details")
		}
	}()
	return w()
}

func (s *Service) clientOf(r micro.Request) (node.Client, error) {
	actor, role, authenticated := broker.Actor(nats.Header(r.Headers()))
	if !authenticated {
		return node.Client{}, api.Errorf(api.Unauthorized, "the request comes from no known user")
	}
	if needed := roleFor(r.Subject()); !role.Includes(needed) {
		return node.Client{}, api.Errorf(api.Unauthorized, "user %s has the role %s, and this takes the role %s", actor, role, needed)
	}
	machine := r.Headers().Get(api.HeaderMachine)
	if err := checkHeader(api.HeaderMachine, machine); err != nil {
		return node.Client{}, err
	}
	if actor == broker.LocalUser && (machine == "" || machine == s.Machine) {
		return node.Client{Actor: actor, Machine: s.Machine, Local: true}, nil
	}
	return node.Client{Actor: actor, Machine: cmp.Or(machine, "user:"+actor)}, nil
}

// respond publishes the reply itself, because micro's own methods race with its statistics when
// they are called after the handler has returned. It returns the error that the caller was given.
func (s *Service) respond(r micro.Request, reply any, err error) error {
	if r.Reply() == "" {
		return err
	}
	message := &nats.Msg{Subject: r.Reply()}
	if err == nil {
		message.Data, err = encode(reply)
	}
	if err != nil {
		failure := api.FailureOf(err)
		message.Data, _ = encode(failure) // two strings
		message.Header = nats.Header{
			micro.ErrorCodeHeader: {string(failure.Error.Code)},
			micro.ErrorHeader:     {api.OneLine(failure.Error.Message)},
		}
	}
	if publishErr := s.Conn.PublishMsg(message); publishErr != nil {
		s.Log.Warn("reply", "subject", r.Subject(), "error", publishErr)
	}
	return err
}

func encode(reply any) ([]byte, error) {
	switch raw := reply.(type) {
	case json.RawMessage:
		return raw, nil
	case journal.Packs:
		return raw, nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil {
		return nil, err
	}
	if out.Len() > api.MaxRequestBytes {
		return nil, api.Errorf(api.LimitExceeded, "the reply would be larger than %d MiB", api.MaxRequestBytes>>20)
	}
	return bytes.TrimSpace(out.Bytes()), nil
}
