package source

import (
	"context"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/wire"
	"github.com/lineage-node/lineage-node/reducer"
)

// node is a running node, and where its journal stood when it was last asked.
type node struct {
	client *client.Client
	sealed wire.Sealed
}

// OfNode gives a running node's journal as it stands. With withHead the node also seals its evidence
// and gives its live state.
func OfNode(ctx context.Context, c *client.Client, withHead bool) (*Stored, error) {
	n := &node{client: c}
	if err := c.Request(ctx, wire.SubjectSeal, wire.SealRequest{Head: withHead, Peek: !withHead}, &n.sealed); err != nil {
		return nil, err
	}
	head, err := n.fetchHead(ctx, n.sealed.Head)
	if err != nil {
		return nil, err
	}
	s := &Stored{Known: Outline{Name: "the running node", Expected: n.sealed.Position}, Read: n.read, StartFor: n.startFor}
	s.Await = func(ctx context.Context) error { return n.awaitAfter(ctx, s.sequence) }
	if head != nil {
		s.Known.HeadAt = n.sealed.Position
		s.ReadHead = func() (*reducer.Head, error) { return reducer.DecodeHead(head) }
	}
	return s, nil
}

func (n *node) fetchHead(ctx context.Context, cursor string) (head []byte, err error) {
	for cursor != "" {
		var part wire.HeadPart
		if err := n.client.Request(ctx, wire.SubjectHead, wire.HeadRequest{Cursor: cursor}, &part); err != nil {
			return nil, err
		}
		head, cursor = append(head, part.Data...), part.Next
	}
	return head, nil
}

func (n *node) startFor(ctx context.Context, position uint64) (*reducer.Head, error) {
	var sought wire.Sought
	err := n.client.Request(ctx, wire.SubjectSeek, wire.SeekRequest{Position: min(position, n.sealed.Position)}, &sought)
	if err != nil || sought.Head == "" {
		return nil, err
	}
	head, err := n.fetchHead(ctx, sought.Head)
	if err != nil {
		return nil, err
	}
	return reducer.DecodeHead(head)
}

func (n *node) read(ctx context.Context, first uint64, visit func(journal.Message) error) error {
	var packs wire.Packs
	for sequence := first; sequence <= n.sealed.Sequence; sequence++ {
		if len(packs) == 0 {
			var reply []byte
			if err := n.client.Request(ctx, wire.SubjectPacks, wire.PacksRequest{First: sequence, Last: n.sealed.Sequence}, &reply); err != nil {
				return err
			}
			packs = reply
		}
		pack, rest, err := packs.Cut()
		if err == nil {
			err = visit(journal.Message{Sequence: sequence, Pack: pack})
		}
		if err != nil {
			return err
		}
		packs = rest
	}
	return nil
}

func (n *node) awaitAfter(ctx context.Context, sequence uint64) error {
	for n.sealed.Sequence <= sequence {
		if !pause.For(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
		err := n.client.Request(ctx, wire.SubjectSeal, wire.SealRequest{Peek: true}, &n.sealed)
		if err != nil && api.CodeOf(err) != api.Unavailable { // a restart is waited out
			return err
		}
	}
	return nil
}
