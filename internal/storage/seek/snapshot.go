// Package seek lets a reader begin near any position or time of a journal, in its store or its archive.
//
// It keeps a snapshot of the state every few thousand records. All of them are made from the journal,
// so one that is missing or damaged costs only time. The exception is the oldest, once the segments
// before it have been deleted: the rest of the history begins there.
package seek

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
)

const nameFormat = "%020d.snapshot"

var errDamaged = errors.New("the snapshot is damaged")

// Snapshot describes a stored state. Its file is this as one line of JSON after a checksum, and then
// a gzipped [difference].
type Snapshot struct {
	// Position and Sequence are the last record and message in the state.
	Position uint64 `json:"position"`
	Sequence uint64 `json:"sequence"`
	// NextSum is the SHA-256 of the message after it. That ties it to one journal, packed in one way:
	// a repair or an import numbers the messages anew.
	NextSum string `json:"nextSum"`
	// FirstSum is that of the first message in its spans, which is the NextSum of the snapshot before.
	FirstSum string `json:"firstSum"`
	// Spans cover the records since the snapshot before, and Latest is the greatest time of any.
	Spans  []span      `json:"spans"`
	Latest events.Time `json:"latest"`
	// Depth counts the files back to one that holds a whole state, and Weight sums their bytes.
	// Both are 0 for that one. Any other holds only what has changed since the snapshot before.
	Depth  int `json:"depth"`
	Weight int `json:"weight"`
	// NextAt is the position from which the next snapshot is worth its room.
	NextAt uint64 `json:"nextAt"`
}

// span sums up some consecutive messages, so that a search by time need not read them.
type span struct {
	// After is the position before its first record.
	After    uint64      `json:"after"`
	First    uint64      `json:"first"`
	Last     uint64      `json:"last"`
	Earliest events.Time `json:"earliest"`
}

// after is the position of the snapshot before, or of the state that the first was folded from.
func (s Snapshot) after() uint64 { return s.Spans[0].After }

// follows reports whether s was folded from another. Two journals may have snapshots at one position.
func (s Snapshot) follows(other Snapshot) bool {
	return s.after() == other.Position && s.FirstSum == other.NextSum
}

// Path names its file.
func (s Snapshot) Path(dir home.Home) string {
	return filepath.Join(dir.Snapshots(), fmt.Sprintf(nameFormat, s.Position))
}

func sumOf(pack []byte) string { return fmt.Sprintf("%x", sha256.Sum256(pack)) }

func withChecksum(description []byte) []byte {
	return fmt.Appendf(nil, "%08x %s\n", crc32.ChecksumIEEE(description), description)
}

func parseLine(line []byte) (s Snapshot, sound bool) {
	_, description, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" "))
	sound = bytes.Equal(line, withChecksum(description)) && json.Unmarshal(description, &s) == nil
	return s, sound && len(s.Spans) > 0
}

// list gives the snapshots whose first lines are sound, oldest first.
func list(dir home.Home) (snapshots []Snapshot) {
	entries, _ := os.ReadDir(dir.Snapshots())
	for _, entry := range entries {
		path := filepath.Join(dir.Snapshots(), entry.Name())
		if s, sound := parseLine(files.FirstLine(path)); sound && s.Path(dir) == path {
			snapshots = append(snapshots, s)
		}
	}
	return snapshots
}

// read fails with [errDamaged] unless the file is sound, or cannot be read at all.
func (s Snapshot) read(dir home.Home) (*difference, error) {
	data, err := os.ReadFile(s.Path(dir))
	if err != nil {
		return nil, err
	}
	_, packed, _ := bytes.Cut(data, []byte("\n"))
	d, err := unpack(packed)
	if err != nil || d.State.Position != s.Position || d.State.Sequence != s.Sequence {
		return nil, errDamaged
	}
	return d, nil
}

func unpack(packed []byte) (*difference, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	encoded, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	d := new(difference)
	return d, events.Unmarshal(encoded, d)
}

func (s Snapshot) write(dir home.Home, d *difference) error {
	description, err := json.Marshal(s)
	if err != nil {
		return err
	}
	file := bytes.NewBuffer(withChecksum(description))
	packed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // a state is mostly digests, which no level shrinks further
	_, _ = packed.Write(events.Marshal(d))                 // into memory
	_ = packed.Close()
	// MkdirAll would bring back a home that has just been deleted.
	if err := os.Mkdir(dir.Snapshots(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return files.Replace(s.Path(dir), file.Bytes())
}

// DropDamaged reads every snapshot of a home, and deletes those that are damaged. A [Writer] makes
// them again. It calls rest after each.
func DropDamaged(dir home.Home, rest func()) (dropped int) {
	for _, s := range list(dir) {
		if _, err := s.read(dir); errors.Is(err, errDamaged) && os.Remove(s.Path(dir)) == nil {
			dropped++
		}
		rest()
	}
	return dropped
}
