package journal

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// A segment is a gzip file of the boundary before it, the boundary after it, and the messages in between.
// It is small enough to be checked whole before any of it is used.
const (
	segmentFormat    = "%020d-%020d.segment.gz"
	fullSegmentBytes = 4 << 20
	maxSegmentBytes  = fullSegmentBytes + 2*api.MaxRequestBytes
)

// Segment is an archived run of messages.
type Segment struct {
	Path        string
	First, Last uint64
}

// Segments lists the segments in a folder, oldest first.
func Segments(folder string) (segments []Segment) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if s, isSegment := segmentAt(filepath.Join(folder, entry.Name())); isSegment {
			segments = append(segments, s)
		}
	}
	return segments
}

// segmentAt goes by a file's name alone.
func segmentAt(path string) (s Segment, isSegment bool) {
	s.Path = path
	name := filepath.Base(path)
	_, _ = fmt.Sscanf(name, segmentFormat, &s.First, &s.Last) // the comparison finds any fault
	return s, name == fmt.Sprintf(segmentFormat, s.First, s.Last)
}

func holding(segments []Segment, sequence uint64) (Segment, bool) {
	for _, s := range segments {
		if s.First <= sequence && sequence <= s.Last {
			return s, true
		}
	}
	return Segment{}, false
}

// ArchiveIsWhole reports whether a home has a segment for every message up to its base.
func ArchiveIsWhole(dir home.Home) bool { return firstAtHand(Base(dir), dir) == 1 }

// FirstAtHand is the message from which the archive and the store hold all that follow.
func (j *Journal) FirstAtHand() uint64 { return firstAtHand(j.Base(), j.home) }

// firstAtHand lists the segments after the base has been read, since they are put in place before it.
func firstAtHand(base Boundary, dir home.Home) uint64 {
	first := base.Sequence + 1
	for _, s := range slices.Backward(Segments(dir.Archive())) {
		if s.First < first && first <= s.Last+1 {
			first = s.First
		}
	}
	return first
}

// Load gives a segment's messages, if they lead from its one boundary to the other. Unless journal is
// empty, they must be that journal's.
func (s Segment) Load(journal string) ([]Message, error) {
	file, err := os.Open(s.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	messages, after, err := decodeSegment(file)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	}
	switch {
	case err != nil:
	case len(messages) == 0 || messages[0].Sequence != s.First || after.Sequence != s.Last:
		err = errors.New("it does not hold what its name says")
	case journal != "" && after.Journal != journal:
		err = errors.New("it belongs to another journal")
	}
	if err != nil {
		return nil, api.Errorf(api.Corrupt, "the segment %s is damaged: %v", filepath.Base(s.Path), err)
	}
	return messages, nil
}

func decodeSegment(r io.Reader) (messages []Message, after Boundary, err error) {
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return nil, after, err
	}
	data, err := io.ReadAll(io.LimitReader(unpacked, maxSegmentBytes))
	if err != nil {
		return nil, after, err
	}
	at, data, _ := parseBoundary(data)
	after, packs, sound := parseBoundary(data)
	for len(packs) > 0 {
		var pack []byte
		if pack, packs, err = wire.Packs(packs).Cut(); err == nil {
			err = at.advance(pack)
		}
		if err != nil {
			return nil, after, errors.New("a message in it is malformed")
		}
		messages = append(messages, Message{at.Sequence, pack})
	}
	if !sound || at != after {
		return nil, after, errors.New("its hash chain is broken")
	}
	return messages, after, nil
}

// advance moves the boundary past the next message.
func (b *Boundary) advance(pack []byte) error {
	records, err := events.Unpack(pack)
	for i := 0; err == nil && i < len(records); i++ {
		var canonical []byte
		canonical, err = events.Canonical(records[i])
		b.Position, b.Chain = b.Position+1, b.Chain.Next(canonical)
	}
	b.Sequence++
	return err
}

// SegmentWriter fills a folder with segments.
type SegmentWriter struct {
	Folder string
	// At is the boundary after the last message added. It must be set before the first.
	At     Boundary
	before Boundary
	packs  wire.Packs
}

// Add takes the next message.
func (w *SegmentWriter) Add(pack []byte) error {
	if len(w.packs) == 0 {
		w.before = w.At
	}
	if err := w.At.advance(pack); err != nil {
		return err
	}
	w.packs = w.packs.Append(pack)
	if len(w.packs) < fullSegmentBytes {
		return nil
	}
	return w.Flush()
}

// Flush makes what has been added durable, and reads it back.
func (w *SegmentWriter) Flush() error {
	if len(w.packs) == 0 {
		return nil
	}
	if err := os.MkdirAll(w.Folder, 0o700); err != nil {
		return err
	}
	var file bytes.Buffer
	packed := gzip.NewWriter(&file)
	_, _ = packed.Write(slices.Concat(w.before.encode(), w.At.encode(), w.packs)) // into memory
	_ = packed.Close()
	s := Segment{First: w.before.Sequence + 1, Last: w.At.Sequence}
	s.Path, w.packs = filepath.Join(w.Folder, fmt.Sprintf(segmentFormat, s.First, s.Last)), w.packs[:0]
	if err := files.Replace(s.Path, file.Bytes()); err != nil {
		return err
	}
	_, err := s.Load(w.At.Journal)
	return err
}
