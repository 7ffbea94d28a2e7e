// Package service puts a node's operations on NATS subjects.
package service

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/node"
)

const (
	// maxHooks and maxQueries bound the requests being answered. They are counted apart, so that
	// watchers and slow queries cannot crowd out a hook.
	maxHooks   = 4096
	maxQueries = 1024
	// maxHeldBytes bounds the bodies of the requests being answered.
	maxHeldBytes = 128 << 20

	hookTimeout  = 10 * time.Second
	queryTimeout = 5 * time.Minute
)

// Config is what a service needs.
type Config struct {
	Conn *nats.Conn
	Node *node.Node
	// Machine is the node's own.
	Machine string
	Log     *slog.Logger
	// Answered, if set, is told of each request once it has been answered.
	Answered func(endpoint string, code api.Code, took time.Duration)
}

// Service is a running service.
type Service struct {
	Config
	micro          micro.Service
	hooks, queries chan struct{}
	heldBytes      atomic.Int64
	// closing ends the queries that wait. Hooks are left to finish.
	closing context.Context
	stop    context.CancelFunc
	// open is held while a request is taken on, so that none begins once Close waits.
	open    sync.RWMutex
	working sync.WaitGroup
}

// Start subscribes to the node's subjects.
func Start(config Config) (s *Service, err error) {
	s = &Service{Config: config, hooks: make(chan struct{}, maxHooks), queries: make(chan struct{}, maxQueries)}
	s.closing, s.stop = context.WithCancel(context.Background())
	s.micro, err = micro.AddService(config.Conn, micro.Config{
		Name: "lineage", Version: "1.0.0", Description: "The lineage tree of coding agents, and notices between them",
	})
	if err != nil {
		return nil, err
	}
	// micro would stop the whole service if one subscription fell behind.
	config.Conn.SetErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.Log.Warn("requests were dropped", "error", err) })
	for _, e := range s.endpoints() {
		if err := s.micro.AddEndpoint(e.name, e.handler, micro.WithEndpointSubject(e.subject)); err != nil {
			return nil, err
		}
	}
	position := s.Node.Position()
	s.working.Go(func() { s.broadcast(position) })
	return s, config.Conn.Flush()
}

type endpoint struct {
	name, subject string
	handler       micro.HandlerFunc
}

func (s *Service) endpoints() []endpoint {
	n := s.Node
	return []endpoint{
		{"hook", api.SubjectHook + "*", s.rawHook},
		{"forward", api.SubjectForward, s.forwardedHook},
		operation(s, api.SubjectIngest, n.Ingest),
		operation(s, api.SubjectStatus, n.Health),
		operation(s, api.SubjectTree, n.Tree),
		operation(s, api.SubjectLineage, n.Lineage),
		operation(s, api.SubjectTrace, n.Trace),
		operation(s, api.SubjectWatch, n.Watch),
		operation(s, api.SubjectPublish, n.Publish),
		operation(s, api.SubjectAdmit, n.Admit),
		operation(s, api.SubjectInbox, n.Inbox),
		operation(s, api.SubjectList, n.List),
		operation(s, api.SubjectShow, n.Show),
		operation(s, api.SubjectAck, n.Acknowledge),
		operation(s, api.SubjectWithdraw, n.Withdraw),
		operation(s, api.SubjectWhy, n.Why),
		operation(s, api.SubjectPluginWrite, n.WritePlugin),
		operation(s, api.SubjectPluginRead, n.ReadPlugin),
		operation(s, api.SubjectSeal, n.Seal),
		operation(s, api.SubjectHead, n.Head),
		operation(s, api.SubjectPacks, n.Packs),
		operation(s, api.SubjectCluster, n.Cluster),
	}
}

// Close takes no more requests, and waits for the answers to those under way.
func (s *Service) Close() {
	_ = s.micro.Stop() // the connection closes next in any case
	s.open.Lock()
	s.stop()
	s.open.Unlock()
	s.working.Wait()
	_ = s.Conn.FlushTimeout(time.Second)
}
