package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/reducer"
)

// JetStream gives a new or wiped node only the stream. This file gets it what has been archived.

const (
	askNames Question[struct{}, []sharedFile] = "archive-names"
	askPart  Question[partRequest, []byte]    = "archive-part"

	partBytes   = 2 << 20
	partTimeout = 30 * time.Second
)

// sharedFile names a segment or a snapshot. The zero value stands for the base.
type sharedFile struct {
	Segment  string `json:"segment,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
}

// pathIn keeps within the folders of those files, whatever the name.
func (f sharedFile) pathIn(dir home.Home) string {
	switch {
	case f.Segment != "":
		return filepath.Join(dir.Archive(), filepath.Base(f.Segment))
	case f.Snapshot != "":
		return filepath.Join(dir.Snapshots(), filepath.Base(f.Snapshot))
	}
	return dir.Base()
}

type partRequest struct {
	File   sharedFile `json:"file"`
	Offset int64      `json:"offset"`
}

func (j *Journal) tellNames(struct{}) (names []sharedFile, err error) {
	for _, s := range Segments(j.home.Archive()) {
		names = append(names, sharedFile{Segment: filepath.Base(s.Path)})
	}
	snapshots, _ := os.ReadDir(j.home.Snapshots())
	for _, entry := range snapshots {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, sharedFile{Snapshot: entry.Name()})
		}
	}
	return names, nil
}

func (j *Journal) tellPart(request partRequest) ([]byte, error) {
	file, err := os.Open(request.File.pathIn(j.home))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, request.Offset, partBytes))
}

// copyMissingArchive returns once the home's base reaches to where the stream begins. The stream
// drops nothing more meanwhile, since this node has archived less.
func (j *Journal) copyMissingArchive(ctx context.Context) error {
	for tries := 0; ; tries++ {
		shape, err := j.Shape(ctx)
		if err != nil || shape.First <= j.Base().Sequence+1 {
			return err
		}
		if _, err := j.SetAsideForeign(); err != nil {
			return err
		}
		if tries == 0 {
			j.cluster.log.Info("copying the archive from another node")
		}
		err = j.copyFromAny(ctx, shape)
		if err == nil || api.CodeOf(err) == api.InvalidInput {
			return err
		}
		if tries%60 == 0 {
			j.cluster.log.Warn("copy the archive; trying again", "error", err)
		}
		if !pause.For(ctx, time.Second) {
			return ErrNoQuorum
		}
	}
}

// copyFromAny prefers the node that keeps the most history.
func (j *Journal) copyFromAny(ctx context.Context, shape Shape) error {
	nodes := j.cluster.askHoldings(ctx)
	slices.SortFunc(nodes, func(a, b holdings) int { return cmp.Compare(a.FirstAtHand, b.FirstAtHand) })
	own := cmp.Or(j.Base().Journal, j.Mark().Journal)
	err := fmt.Errorf("no node that answers has archived up to message %d, where the stream begins", shape.First)
	for _, h := range nodes {
		if h.Base.Sequence+1 < shape.First {
			continue
		}
		if own != "" && own != h.Base.Journal {
			return api.Errorf(api.InvalidInput, "%s holds another journal than its cluster; give this node an empty home", j.home)
		}
		if err = j.copyFrom(ctx, h.Node); err == nil {
			break
		}
	}
	return err
}

// copyFrom takes the base first, since its segments are then all in place, and stores it last, which commits the copy.
func (j *Journal) copyFrom(ctx context.Context, node string) error {
	data, err := j.cluster.fetchFile(ctx, node, sharedFile{})
	if err != nil {
		return err
	}
	base, encoded, _ := parseBoundary(data)
	state, err := reducer.DecodeHead(encoded)
	if err != nil {
		return fmt.Errorf("the base of %s: %w", node, err)
	}
	asking, cancel := context.WithTimeout(ctx, partTimeout)
	defer cancel()
	names, err := askNames.askOne(asking, j.cluster, node, struct{}{})
	if err != nil {
		return fmt.Errorf("%s: %w", node, err)
	}
	if err := errors.Join(os.MkdirAll(j.home.Archive(), 0o700), os.MkdirAll(j.home.Snapshots(), 0o700)); err != nil {
		return err
	}
	for _, name := range names {
		if err := j.copyFile(ctx, node, name, base); err != nil {
			return err
		}
	}
	files.SyncDir(string(j.home))
	return WriteBase(j.home, state)
}

// copyFile checks a segment. A snapshot is checked whenever it is used.
func (j *Journal) copyFile(ctx context.Context, node string, name sharedFile, base Boundary) error {
	segment, isSegment := segmentAt(name.pathIn(j.home))
	if isSegment {
		if segment.First > base.Sequence || segment.Last <= j.Base().Sequence {
			return nil
		}
		if _, err := segment.Load(base.Journal); err == nil { // from a try that was cut short
			return nil
		}
	}
	data, err := j.cluster.fetchFile(ctx, node, name)
	if err == nil {
		err = files.Replace(segment.Path, data)
	}
	if err != nil || !isSegment {
		return err
	}
	if _, err := segment.Load(base.Journal); err != nil {
		return errors.Join(fmt.Errorf("from %s: %w", node, err), os.Remove(segment.Path))
	}
	return nil
}

func (c *Cluster) fetchFile(ctx context.Context, node string, name sharedFile) (data []byte, err error) {
	for {
		asking, cancel := context.WithTimeout(ctx, partTimeout)
		part, err := askPart.askOne(asking, c, node, partRequest{name, int64(len(data))})
		cancel()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", node, err)
		}
		data = append(data, part...)
		if len(part) < partBytes {
			return data, nil
		}
	}
}
