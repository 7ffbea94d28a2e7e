package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/api"
)

// A reader looks into why a message has not come after readWait, and gives up after maxReadWaits.
const (
	readWait     = 200 * time.Millisecond
	maxReadWaits = 50
)

// lookups is how often the store must deny having a message.
const lookups = 3

// Shape is what the store says of itself, without reading a message.
type Shape struct{ First, Last, Messages, Bytes uint64 }

// Shape asks the store. In a cluster it asks the leader's, and waits for one until ctx ends.
func (j *Journal) Shape(ctx context.Context) (Shape, error) {
	if j.cluster != nil {
		return j.cluster.shape(ctx)
	}
	stream, err := j.js.Stream(ctx, streamName)
	if err != nil {
		return Shape{}, fmt.Errorf("look at the stream: %w", err)
	}
	return shapeOf(stream.CachedInfo().State), nil
}

func shapeOf(state jetstream.StreamState) Shape {
	return Shape{state.FirstSeq, state.LastSeq, state.Msgs, state.Bytes}
}

// Last is the sequence of the newest message.
func (j *Journal) Last(ctx context.Context) (uint64, error) {
	shape, err := j.Shape(ctx)
	return shape.Last, err
}

// Pack gives one message from the store, or [api.Corrupt].
func (j *Journal) Pack(ctx context.Context, sequence uint64) ([]byte, error) {
	message, err := j.stream.GetMsg(ctx, sequence)
	// JetStream also says "not found" when a read fails, and a finding of damage ends the node.
	for tries := 1; tries < lookups && errors.Is(err, jetstream.ErrMsgNotFound); tries++ {
		time.Sleep(retryPause)
		message, err = j.stream.GetMsg(ctx, sequence)
	}
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, missing(sequence)
	} else if err != nil {
		return nil, fmt.Errorf("read message %d of the journal: %w", sequence, err)
	}
	return message.Data, nil
}

// Read hands visit every message from first to last, out of the archive or the store. JetStream
// passes over a damaged message without a word, so a gap is an error with the code [api.Corrupt].
// An archived message whose segment is not at hand is [api.NotFound].
func (j *Journal) Read(ctx context.Context, first, last uint64, visit func(Message) error) (err error) {
	readStore := j.readStore
	if j.cluster != nil {
		readStore = j.cluster.read
	}
	var visitErr error
	next := func(m Message) error {
		first, visitErr = m.Sequence+1, visit(m)
		return visitErr
	}
	for err == nil && first <= last {
		base := j.Base()
		// Segments beyond the base are left from a run that did not commit. If the base is lost, all count.
		end := min(last, cmp.Or(base.Sequence, last))
		if segment, archived := j.segmentOf(first, end); archived {
			err = readSegment(ctx, segment, base.Journal, first, end, next)
			if visitErr == nil && errors.Is(err, fs.ErrNotExist) && !slices.Contains(Segments(j.home.Archive()), segment) {
				err = nil // it has been deleted meanwhile, and another may hold the same
			}
		} else if first <= base.Sequence {
			err = api.Errorf(api.NotFound, "this needs old records whose segments have been deleted from %s, or moved away", j.home.Archive())
		} else {
			err = readStore(ctx, first, last, next)
			if visitErr == nil && api.CodeOf(err) == api.Corrupt && first <= j.Base().Sequence {
				err = nil // it has been archived meanwhile
			}
		}
	}
	return err
}

// segmentOf finds the segment that holds a message, unless that lies beyond end.
func (j *Journal) segmentOf(sequence, end uint64) (Segment, bool) {
	if sequence > end {
		return Segment{}, false
	}
	return holding(Segments(j.home.Archive()), sequence)
}

func readSegment(ctx context.Context, segment Segment, journal string, first, last uint64, visit func(Message) error) error {
	messages, err := segment.Load(journal)
	for sequence := first; err == nil && sequence <= min(last, segment.Last); sequence++ {
		if err = ctx.Err(); err == nil {
			err = visit(messages[sequence-segment.First])
		}
	}
	return err
}

// readStore may return before last, but not without an error or some progress.
func (j *Journal) readStore(ctx context.Context, first, last uint64, visit func(Message) error) error {
	consumer, err := j.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: first,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	})
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	defer dropConsumer(ctx, j.stream, consumer)
	messages, err := consumer.Messages(
		jetstream.PullMaxMessagesWithBytesLimit(2000, api.MaxRequestBytes+4096), jetstream.StopAfter(int(last-first+1)))
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	defer messages.Stop()
	for sequence := first; sequence <= last; sequence++ {
		pack, err := nextPack(ctx, j, messages, sequence)
		if errors.Is(err, errOutOfStep) {
			// Take this one by itself. The caller's loop goes on with a new reader.
			if pack, err = j.Pack(ctx, sequence); err != nil {
				return err
			}
			return visit(Message{sequence, pack})
		}
		if err == nil {
			err = visit(Message{sequence, pack})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func nextPack(ctx context.Context, j *Journal, messages jetstream.MessagesContext, sequence uint64) ([]byte, error) {
	var message jetstream.Msg
	for waits := 0; message == nil; waits++ {
		err := ctx.Err()
		if err != nil {
			return nil, err
		}
		if message, err = messages.Next(jetstream.NextMaxWait(readWait)); err == nil {
			break
		}
		// A reader of a cut store just stops short, so ask for that one message.
		if _, lookupErr := j.Pack(ctx, sequence); api.CodeOf(lookupErr) == api.Corrupt {
			return nil, lookupErr
		} else if lookupErr == nil && waits >= maxReadWaits/10 {
			return nil, errOutOfStep
		} else if !errors.Is(err, nats.ErrTimeout) || waits == maxReadWaits {
			return nil, fmt.Errorf("read message %d of the journal: %w", sequence, err)
		}
	}
	metadata, err := message.Metadata()
	if err != nil {
		return nil, fmt.Errorf("read message %d of the journal: %w", sequence, err)
	}
	if metadata.Sequence.Stream == sequence {
		return message.Data(), nil
	}
	// On a busy machine the client drops what overflows its buffer, which is no damage.
	if _, err := j.Pack(ctx, sequence); err != nil {
		return nil, err
	}
	return nil, errOutOfStep
}

// errOutOfStep is about a reader that has lost a message which the store still has.
var errOutOfStep = errors.New("the reader of the journal is out of step")

func missing(sequence uint64) error {
	return api.Errorf(api.Corrupt, "message %d of the journal is missing from the store", sequence)
}

func dropConsumer(ctx context.Context, stream jetstream.Stream, consumer jetstream.Consumer) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = stream.DeleteConsumer(ctx, consumer.CachedInfo().Name) // else the server drops it when idle
}
