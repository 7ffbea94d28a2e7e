// Package journal keeps packs of records in a JetStream stream, and what lies beside the stream
// in a home: the lock, the high-water mark and the heads.
package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/api"
)

const (
	streamName = "JOURNAL"
	subject    = "j"
)

// Journal is the stream.
type Journal struct {
	js     jetstream.JetStream
	stream jetstream.Stream
}

// Message is one pack of records.
type Message struct {
	Sequence uint64
	Pack     []byte
}

// Open finds the stream, or makes it if there is none.
func Open(ctx context.Context, conn *nats.Conn) (*Journal, error) {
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
	return &Journal{js, stream}, nil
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

// Read hands visit every message from first to last. JetStream passes over a damaged message
// without a word, so a gap is an error with the code [api.Corrupt].
func (j *Journal) Read(ctx context.Context, first, last uint64, visit func(Message) error) error {
	if first > last {
		return nil
	}
	consumer, err := j.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: first,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	})
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	defer j.drop(ctx, consumer)
	messages, err := consumer.Messages(
		jetstream.PullMaxMessagesWithBytesLimit(2000, api.MaxRequestBytes+4096), jetstream.StopAfter(int(last-first+1)))
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	defer messages.Stop()
	for sequence := first; sequence <= last; sequence++ {
		pack, err := j.next(ctx, messages, sequence)
		if err == nil {
			err = visit(Message{sequence, pack})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) next(ctx context.Context, messages jetstream.MessagesContext, sequence uint64) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	message, err := messages.Next(jetstream.NextMaxWait(3 * time.Second))
	if err != nil {
		// A reader of a cut store just stops short, so ask for that one message.
		if _, lookupErr := j.stream.GetMsg(ctx, sequence); errors.Is(lookupErr, jetstream.ErrMsgNotFound) {
			return nil, missing(sequence)
		}
		return nil, fmt.Errorf("read message %d of the journal: %w", sequence, err)
	}
	metadata, err := message.Metadata()
	if err != nil {
		return nil, fmt.Errorf("read message %d of the journal: %w", sequence, err)
	}
	if metadata.Sequence.Stream != sequence {
		return nil, missing(sequence)
	}
	return message.Data(), nil
}

func missing(sequence uint64) error {
	return api.Errorf(api.Corrupt, "message %d of the journal is missing from the store", sequence)
}

func (j *Journal) drop(ctx context.Context, consumer jetstream.Consumer) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = j.stream.DeleteConsumer(ctx, consumer.CachedInfo().Name) // else the server drops it when idle
}
