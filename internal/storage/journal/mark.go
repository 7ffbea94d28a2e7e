package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"sync"

	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
)

// Mark is how far a journal is known to have reached. A store that loses its tail simply
// reports a shorter journal, so this is kept outside it.
type Mark struct {
	Sequence, Position uint64
	// Link is the chain at Position.
	Link int64
	// Journal is empty in the mark of an earlier release.
	Journal string
}

const (
	markFormat        = "sequence %020d position %020d link %020d"
	markJournalFormat = "journal %q"
)

func (m Mark) encode() []byte {
	text := withChecksum(fmt.Appendf(nil, markFormat, m.Sequence, m.Position, m.Link))
	if m.Journal == "" {
		return text
	}
	return withChecksum(fmt.Appendf(text, markJournalFormat, m.Journal))
}

// withChecksum ends a line with the checksum of all that has been written.
func withChecksum(text []byte) []byte {
	return fmt.Appendf(text, " crc %08x\n", crc32.ChecksumIEEE(text))
}

// ReadMark returns a home's mark. One that is missing or torn claims nothing.
func ReadMark(dir home.Home) Mark { return parseMark(files.ReadSmall(dir.Mark())) }

func parseMark(data []byte) Mark {
	var m Mark
	_, _ = fmt.Sscanf(string(data), markFormat, &m.Sequence, &m.Position, &m.Link) // the comparison finds any fault
	rest, sound := bytes.CutPrefix(data, m.encode())
	if !sound {
		return Mark{}
	}
	named := m
	_, _ = fmt.Sscanf(string(rest), markJournalFormat, &named.Journal)
	if bytes.HasPrefix(data, named.encode()) {
		return named
	}
	return m
}

// MarkFile writes marks in place, which costs a hook next to nothing and needs no free space.
type MarkFile struct {
	dir  home.Home
	mu   sync.Mutex
	file *os.File
	last Mark
}

// OpenMark opens a home's mark for writing.
func OpenMark(dir home.Home) (*MarkFile, error) {
	f := &MarkFile{dir: dir, last: ReadMark(dir)}
	if err := f.open(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *MarkFile) open() error {
	file, err := os.OpenFile(f.dir.Mark(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_ = f.file.Close() // there may be none yet
	f.file = file
	return nil
}

// Write must follow the append that it tells of, so that the mark is never ahead of the store.
func (f *MarkFile) Write(m Mark) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last = m
	_, err := f.file.WriteAt(m.encode(), 0)
	return err
}

// InPlace reports whether the home still has the last mark.
func (f *MarkFile) InPlace() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return ReadMark(f.dir) == f.last
}

// PutBack writes the last mark into the home again.
func (f *MarkFile) PutBack() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.open(); err != nil {
		return err
	}
	_, err := f.file.WriteAt(f.last.encode(), 0)
	return err
}

// Close makes the last mark durable.
func (f *MarkFile) Close() error { return errors.Join(f.file.Sync(), f.file.Close()) }
