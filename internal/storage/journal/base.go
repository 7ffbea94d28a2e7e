package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/reducer"
)

// Boundary is a place between two messages of a journal. The zero value stands before the first.
type Boundary struct {
	Journal            string
	Sequence, Position uint64
	Chain              reducer.Chain
}

const boundaryFormat = "journal %q sequence %d position %d chain %s"

func (b Boundary) encode() []byte {
	return withChecksum(fmt.Appendf(nil, boundaryFormat, b.Journal, b.Sequence, b.Position, b.Chain))
}

// parseBoundary takes the line that [Boundary.encode] wrote off the front of data.
func parseBoundary(data []byte) (b Boundary, rest []byte, sound bool) {
	var chain string
	line, _, _ := bytes.Cut(data, []byte{'\n'})
	_, _ = fmt.Sscanf(string(line), boundaryFormat, &b.Journal, &b.Sequence, &b.Position, &chain) // the comparison finds any fault
	b.Chain, _ = reducer.ParseChain(chain)
	if rest, sound = bytes.CutPrefix(data, b.encode()); !sound {
		return Boundary{}, nil, false
	}
	return b, rest, true
}

// Base says up to where a home's store need not hold the journal. A base that is missing or
// damaged excuses nothing.
func Base(dir home.Home) Boundary {
	base, _, _ := parseBoundary(files.FirstLine(dir.Base()))
	return base
}

// BaseFile is the head that the base holds.
func BaseFile(dir home.Home) HeadFile { return HeadFile{Path: dir.Base(), IsBase: true} }

// BaseHead is the state at the base.
func BaseHead(dir home.Home) (*reducer.Head, error) { return BaseFile(dir).Read() }

// WriteBase makes a head the base. From then on the store may lose the messages up to it.
func WriteBase(dir home.Home, head *reducer.Head) error {
	chain, err := reducer.ParseChain(head.Chain)
	if err != nil {
		return err
	}
	return files.Replace(dir.Base(), append(Boundary{head.Journal, head.Sequence, head.Position, chain}.encode(), head.Encode()...))
}

// Trim drops the messages up to the base from the store. An empty store then goes on from there.
// A cluster drops only what all its nodes have archived.
func (j *Journal) Trim(ctx context.Context) error {
	base := j.Base()
	if base.Sequence == 0 {
		return nil
	}
	shape, err := j.Shape(ctx)
	if err != nil || shape.First > base.Sequence {
		return err
	}
	if j.cluster != nil {
		return j.trimReplicas(ctx, base, shape)
	}
	if err := j.Rearrange(func() error { return j.purge(ctx, base.Sequence) }); err != nil {
		return fmt.Errorf("drop the archived messages: %w", err)
	}
	return nil
}

// purge must not return while JetStream may still be replacing a block, which would then seem to have
// been taken away. So it outlasts ctx, and asks again if a pause of the process has used up its deadline.
func (j *Journal) purge(ctx context.Context, last uint64) error {
	ctx, upTo := context.WithoutCancel(ctx), jetstream.WithPurgeSequence(last+1)
	err := j.stream.Purge(ctx, upTo)
	if errors.Is(err, context.DeadlineExceeded) {
		return j.stream.Purge(ctx, upTo)
	}
	return err
}
