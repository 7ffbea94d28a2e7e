// Package journal keeps packs of records in a JetStream stream, and what lies beside the stream
// in a home: the lock, the high-water mark and the heads.
package journal

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/internal/home"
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
		// There are no limits, so nothing is ever evicted. DenyPurge is left off because it cannot
		// be undone, and archiving purges.
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name: streamName, Subjects: []string{subject}, Storage: jetstream.FileStorage, DenyDelete: true,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("open the stream: %w", err)
	}
	return &Journal{js, stream, dir}, nil
}

// Append returns once the pack is on disk. After an error it may have been stored all the same.
func (j *Journal) Append(ctx context.Context, pack []byte) (sequence uint64, err error) {
	ack, err := j.js.Publish(ctx, subject, pack)
	if err != nil {
		return 0, fmt.Errorf("append to the journal: %w", err)
	}
	return ack.Sequence, nil
}

// Last is the sequence of the newest message.
func (j *Journal) Last(ctx context.Context) (uint64, error) {
	stream, err := j.js.Stream(ctx, streamName)
	if err != nil {
		return 0, fmt.Errorf("look at the stream: %w", err)
	}
	return stream.CachedInfo().State.LastSeq, nil
}
