package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/api"
)

const (
	fetchMessages = 2000
	fetchBytes    = 4 << 20
	// maxMisses is how often a message is asked for in vain before no replica is taken to have it.
	// Each request goes to one of the three at random.
	maxMisses = 40
)

// read asks whichever replicas answer, so that a dead, lagging or damaged one is passed over. It returns
// after one batch, since what follows may have been archived by then.
func (c *Cluster) read(ctx context.Context, first, last uint64, visit func(Message) error) error {
	for misses := 0; ; {
		batch := c.batch(ctx, first, min(last-first+1, fetchMessages))
		if len(batch) == 0 {
			pack, err := c.fromLeader(ctx, first)
			switch {
			case err == nil:
				batch = []Message{{Sequence: first, Pack: pack}}
			case ctx.Err() != nil:
				return ErrNoQuorum
			case !errors.Is(err, jetstream.ErrMsgNotFound):
				time.Sleep(retryPause)
			case misses == maxMisses:
				return api.Errorf(api.Corrupt, "message %d of the journal is missing from every replica that answers", first)
			default:
				misses++
			}
		}
		for _, m := range batch {
			if err := visit(m); err != nil {
				return err
			}
		}
		if len(batch) > 0 {
			return nil
		}
	}
}

func (c *Cluster) fromLeader(ctx context.Context, sequence uint64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	// The client's GetMsg would ask any replica again, since the stream allows that.
	reply, err := c.js.Conn().RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET."+streamName, fmt.Appendf(nil, `{"seq":%d}`, sequence))
	if err != nil {
		return nil, err
	}
	var answer struct {
		Error   *jetstream.APIError
		Message struct{ Data []byte }
	}
	if err := json.Unmarshal(reply.Data, &answer); err != nil {
		return nil, err
	}
	if answer.Error != nil {
		return nil, answer.Error
	}
	return answer.Message.Data, nil
}

// batch asks one replica for consecutive messages, and returns as many as it gives without a gap.
func (c *Cluster) batch(ctx context.Context, first, count uint64) (messages []Message) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request := fmt.Appendf(nil, `{"seq":%d,"batch":%d,"max_bytes":%d}`, first, count, fetchBytes)
	replies, err := c.requestMany("$JS.API.DIRECT.GET."+streamName, request)
	if err != nil {
		return nil
	}
	defer replies.Unsubscribe() //nolint:errcheck // only a closed connection fails
	for next := first; next < first+count; next++ {
		reply, err := replies.NextMsgWithContext(ctx)
		if err != nil {
			break
		}
		if sequence := sequenceOf(reply); sequence != next {
			if sequence > next {
				c.log.Warn("a replica has lost a message; wipe the store of the node whose disk is damaged", "message", next)
			}
			break
		}
		messages = append(messages, Message{Sequence: next, Pack: reply.Data})
	}
	return messages
}

// requestMany sends a request that gets several replies. The caller unsubscribes from them.
func (c *Cluster) requestMany(subject string, request []byte) (*nats.Subscription, error) {
	conn := c.js.Conn()
	replies, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, err
	}
	if err := conn.PublishRequest(subject, replies.Subject, request); err != nil {
		_ = replies.Unsubscribe()
		return nil, err
	}
	return replies, nil
}
