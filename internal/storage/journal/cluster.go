package journal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/pause"
)

const (
	// storedSubject is where the leader repeats each message once a majority has it.
	storedSubject = "stored"
	// attemptTimeout bounds one request, which a leader that has died never answers.
	attemptTimeout = time.Second
	retryPause     = 25 * time.Millisecond
)

// ErrNoQuorum is about a request that found no leader with a majority behind it.
var ErrNoQuorum = errors.New("this node cannot reach a majority of its cluster")

// Cluster is what a journal with several replicas can do besides.
type Cluster struct {
	// Name is this node's own.
	Name string
	js   jetstream.JetStream
	log  *slog.Logger
	own  Replica
	// group is the replicas as the leader last described them.
	group    atomic.Pointer[jetstream.ClusterInfo]
	warnOnce sync.Once
}

// Replica is this node's own copy of the stream. JetStream's API tells only of the leader's.
type Replica interface {
	// Following names its leader, unless that is this node or nobody.
	Following() string
	// Last is the sequence of its newest message.
	Last() uint64
}

// Join is [Open] for the named node of a cluster. It waits until the stream has a leader. A new
// stream needs every node; after that, a majority will do. A home that lacks what the others
// have archived gets a copy of it.
func Join(ctx context.Context, conn *nats.Conn, dir home.Home, name string, own Replica, log *slog.Logger) (*Journal, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	j := &Journal{js: js, home: dir, cluster: &Cluster{Name: name, js: js, log: log, own: own}}
	if _, err := conn.Subscribe(followingSubject, j.cluster.tellFollowing); err != nil {
		return nil, err
	}
	if err := j.shareArchive(); err != nil {
		return nil, err
	}
	log.Info("waiting for the cluster", "node", name)
	err = retry(ctx, func(ctx context.Context) (err error) {
		j.stream, err = js.Stream(ctx, streamName)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			j.stream, err = j.cluster.createStream(ctx)
		}
		return err
	})
	if err == nil {
		err = j.findForeign(ctx)
	}
	if err == nil {
		err = j.copyMissingArchive(ctx)
	}
	return j, err
}

// createStream makes a stream that goes on where an imported journal ends, if a node has one.
func (c *Cluster) createStream(ctx context.Context) (jetstream.Stream, error) {
	nodes := c.askHoldings(ctx)
	if len(nodes) < api.ClusterSize {
		return nil, ErrNoQuorum
	}
	imported, err := importedBase(nodes)
	if err != nil {
		c.warnOnce.Do(func() { c.log.Error("the cluster cannot begin", "error", err) })
		return nil, err
	}
	config := streamConfig()
	config.Replicas, config.AllowDirect = api.ClusterSize, true
	config.RePublish = &jetstream.RePublish{Source: subject, Destination: storedSubject}
	if imported.Sequence > 0 {
		config.FirstSeq = imported.Sequence + 1
	}
	return c.js.CreateStream(ctx, config)
}

// importedBase is none if a node has run before. The stream is then lost, which its start reports.
func importedBase(nodes []holdings) (imported Boundary, err error) {
	if slices.ContainsFunc(nodes, func(h holdings) bool { return h.HasRun }) {
		return Boundary{}, nil
	}
	for _, h := range nodes {
		if h.Base.Sequence == 0 {
			continue
		}
		if imported.Sequence > 0 && h.Base != imported {
			return Boundary{}, errors.New("the nodes' homes hold different imports; keep one, and leave the other homes empty")
		}
		imported = h.Base
	}
	return imported, nil
}

// Cluster is nil for the journal of a single node.
func (j *Journal) Cluster() *Cluster { return j.cluster }

// retry makes attempts until one succeeds or ctx ends.
func retry(ctx context.Context, attempt func(context.Context) error) error {
	for wait := retryPause; ; wait = min(2*wait, 8*retryPause) {
		bounded, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := attempt(bounded)
		cancel()
		if err == nil {
			return nil
		}
		if !pause.For(ctx, wait) {
			return ErrNoQuorum
		}
	}
}

// append sends the same bytes under one id until a leader acknowledges them, which stores them once.
func (c *Cluster) append(ctx context.Context, pack []byte) (sequence uint64, err error) {
	id := jetstream.WithMsgID(nuid.Next())
	err = retry(ctx, func(ctx context.Context) error {
		ack, err := c.js.Publish(ctx, subject, pack, id, jetstream.WithRetryAttempts(0))
		if err == nil {
			sequence = ack.Sequence
		}
		return err
	})
	return sequence, err
}

// OfferFirst stores a pack only if the stream is empty. [Journal.Last] tells whether anyone's was.
func (c *Cluster) OfferFirst(ctx context.Context, pack []byte) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	_, _ = c.js.Publish(ctx, subject, pack, jetstream.WithExpectLastSequence(0))
}

// Follow hands visit each message as it is stored, until ctx ends. It may miss some, as when the
// leader changes; [Journal.Read] gets those. A consumer would miss none, but lives on one node
// and stalls for long when that node dies.
func (c *Cluster) Follow(ctx context.Context, visit func(Message)) error {
	return c.subscribe(ctx, storedSubject, func(m *nats.Msg) {
		if sequence := sequenceOf(m); sequence != 0 {
			visit(Message{Sequence: sequence, Pack: m.Data})
		}
	})
}

// subscribe handles a subject's messages until ctx ends.
func (c *Cluster) subscribe(ctx context.Context, subject string, handle nats.MsgHandler) error {
	subscription, err := c.js.Conn().Subscribe(subject, handle)
	if err != nil {
		return fmt.Errorf("listen to the other nodes: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	return nil
}

func sequenceOf(m *nats.Msg) uint64 {
	sequence, _ := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64)
	return sequence
}
