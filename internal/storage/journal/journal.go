// Package journal keeps packs of records in a JetStream stream, and what lies beside the stream
// in a home: the lock, the high-water mark and the heads.
package journal

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/internal/base/home"
)

const (
	streamName = "JOURNAL"
	subject    = "j"
)

// Journal is the stream.
type Journal struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	home   home.Home
	// cluster is nil for a single node.
	cluster *Cluster
	// plenty is set if the disk had plentyBytes free at the latest look.
	plenty atomic.Bool
	// guard is set for a running node.
	guard *guard
	// foreign are the files of other journals in the home, and id is then this journal's.
	foreign []string
	id      string
}

// Message is one pack of records.
type Message struct {
	Sequence uint64
	Pack     []byte
}

// Open finds the stream, or makes it if there is none.
func Open(ctx context.Context, conn *nats.Conn, dir home.Home) (*Journal, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	stream, err := js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, streamConfig())
	}
	if err != nil {
		return nil, fmt.Errorf("open the stream: %w", err)
	}
	j := &Journal{js: js, stream: stream, home: dir}
	if err := j.findForeign(ctx); err != nil {
		return nil, err
	}
	return j, nil
}

// Home is where the files beside the stream lie.
func (j *Journal) Home() home.Home { return j.home }

// streamConfig has no limits, so nothing is ever evicted. DenyPurge is left off because it cannot
// be undone, and archiving purges.
func streamConfig() jetstream.StreamConfig {
	return jetstream.StreamConfig{Name: streamName, Subjects: []string{subject}, Storage: jetstream.FileStorage, DenyDelete: true}
}

// Append returns once the pack is on disk. After an error it may have been stored all the same.
// A guarded journal fails with [ErrGone] if the pack went into a file that no start would find.
func (j *Journal) Append(ctx context.Context, pack []byte) (sequence uint64, err error) {
	if err := j.guard.run((*guard).beforeAppend); err != nil {
		return 0, err
	}
	sequence, err = j.publish(ctx, pack)
	if err != nil {
		return 0, err
	}
	return sequence, j.guard.run((*guard).afterAppend)
}

func (j *Journal) publish(ctx context.Context, pack []byte) (sequence uint64, err error) {
	if j.cluster != nil {
		return j.cluster.append(ctx, pack)
	}
	if !j.plenty.Load() && j.CheckSpace(len(pack)) != nil {
		return 0, ErrFull
	}
	ack, err := j.js.Publish(ctx, subject, pack)
	if err != nil {
		return 0, fmt.Errorf("append to the journal: %w", err)
	}
	return ack.Sequence, nil
}
