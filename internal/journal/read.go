package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/api"
)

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
