package journal

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/lineage-node/lineage-node/internal/home"
)

// Mark is how far a journal is known to have reached. A store that loses its tail simply
// reports a shorter journal, so this is kept outside it.
type Mark struct {
	Sequence, Position uint64
	// Link is the chain at Position.
	Link int64
}

const markFormat = "sequence %020d position %020d link %020d"

func (m Mark) encode() []byte {
	text := fmt.Appendf(nil, markFormat, m.Sequence, m.Position, m.Link)
	return fmt.Appendf(text, " crc %08x\n", crc32.ChecksumIEEE(text))
}

// ReadMark returns a home's mark. One that is missing or torn claims nothing.
func ReadMark(dir home.Home) Mark {
	var m Mark
	data, _ := os.ReadFile(dir.Mark())
	if _, err := fmt.Sscanf(string(data), markFormat, &m.Sequence, &m.Position, &m.Link); err != nil || string(m.encode()) != string(data) {
		return Mark{}
	}
	return m
}

// MarkFile writes marks in place, which costs a hook next to nothing and needs no free space.
type MarkFile struct{ file *os.File }

// OpenMark opens a home's mark for writing.
func OpenMark(dir home.Home) (*MarkFile, error) {
	file, err := os.OpenFile(dir.Mark(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &MarkFile{file}, nil
}

// Write must follow the append that it tells of, so that the mark is never ahead of the store.
func (f *MarkFile) Write(m Mark) error {
	_, err := f.file.WriteAt(m.encode(), 0)
	return err
}

// Close makes the last mark durable.
func (f *MarkFile) Close() error { return errors.Join(f.file.Sync(), f.file.Close()) }
