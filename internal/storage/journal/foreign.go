package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/files"
)

// A home may come to hold files of another journal: someone copies them in, or a node of an
// earlier release outlives its deleted home and writes its head into the new one.

// ErrMixed is about damage in such a home. That node also writes its store's index into the new
// store, after which JetStream counts messages that never were.
var ErrMixed = errors.New("the home held files of another journal")

// findForeign notes which of the home's heads, mark and base are not its journal's. If the store
// is the odd one out it notes nothing, since that is damage.
func (j *Journal) findForeign(ctx context.Context) error {
	mark, base, heads := ReadMark(j.home), Base(j.home), Heads(j.home)
	shape, err := j.Shape(ctx)
	if err != nil {
		return err
	}
	if shape.Last == 0 {
		// A node makes the mark before anything else, so without one no journal has lived here.
		if j.cluster == nil && mark == (Mark{}) && base == (Boundary{}) && len(Segments(j.home.Archive())) == 0 {
			for _, file := range heads {
				j.foreign = append(j.foreign, file.Path)
			}
		}
		return nil
	}
	// An archived store has lost its genesis.
	id := cmp.Or(j.StoredID(ctx), mark.Journal, base.Journal)
	if id == "" {
		return nil
	}
	var foreign []string
	confirmed := mark == Mark{} || mark.Journal == id || base.Journal == id
	for _, file := range heads {
		if file.beginsWith(id) {
			confirmed = true
		} else if head, err := file.Read(); err == nil && head.Journal != id {
			foreign = append(foreign, file.Path)
		}
	}
	if base.Journal != "" && base.Journal != id {
		foreign = append(foreign, j.home.Base())
	}
	if mark.Journal != "" && mark.Journal != id {
		foreign = append(foreign, j.home.Mark())
	}
	if len(foreign) > 0 && (confirmed || j.leadsTo(ctx, mark, shape)) {
		j.id, j.foreign = id, foreign
	}
	return nil
}

// StoredID gives the id in the store's first record, if that can be read.
func (j *Journal) StoredID(ctx context.Context) string {
	message, err := j.stream.GetMsg(ctx, 1)
	if err != nil {
		return ""
	}
	return IDIn(message.Data)
}

// IDIn gives the id of the journal that begins with a pack, or "".
func IDIn(pack []byte) string {
	entries, _ := events.DecodePack(pack) // the first record will do
	if len(entries) == 0 {
		return ""
	}
	if genesis, isGenesis := entries[0].Body.(*events.Genesis); isGenesis {
		return genesis.Journal
	}
	return ""
}

// beginsWith reports whether a head begins with a journal's id, which spares decoding all of it.
func (f HeadFile) beginsWith(journal string) bool {
	file, err := os.Open(f.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	beginning, _ := io.ReadAll(io.LimitReader(file, 256))
	return bytes.Contains(beginning, []byte(journal))
}

// leadsTo reports whether the store's chain passes through a mark. An older mark names no journal.
func (j *Journal) leadsTo(ctx context.Context, mark Mark, shape Shape) bool {
	if mark.Sequence > shape.Last {
		return false
	}
	var at Boundary
	err := j.Read(ctx, 1, mark.Sequence, func(m Message) error { return at.advance(m.Pack) })
	return err == nil && at.Chain.Link() == mark.Link
}

// Foreign lists the files in the home that belong to another journal.
func (j *Journal) Foreign() []string { return j.foreign }

// IsForeign reports whether an id is that of files which [Journal.Foreign] lists.
func (j *Journal) IsForeign(journal string) bool { return j.id != "" && journal != j.id }

// Heads lists this journal's heads, newest first.
func (j *Journal) Heads() []HeadFile {
	return slices.DeleteFunc(Heads(j.home), func(f HeadFile) bool { return slices.Contains(j.foreign, f.Path) })
}

// Mark is this journal's mark.
func (j *Journal) Mark() Mark {
	if slices.Contains(j.foreign, j.home.Mark()) {
		return Mark{}
	}
	return ReadMark(j.home)
}

// Base is this journal's base.
func (j *Journal) Base() Boundary {
	if slices.Contains(j.foreign, j.home.Base()) {
		return Boundary{}
	}
	return Base(j.home)
}

// SetAsideForeign moves another journal's files into a new folder in the home, and names it.
// Nothing else may be using the journal.
func (j *Journal) SetAsideForeign() (folder string, err error) {
	if len(j.foreign) == 0 {
		return "", nil
	}
	folder, err = os.MkdirTemp(string(j.home), time.Now().UTC().Format("foreign-20060102-150405-"))
	if err != nil {
		return "", err
	}
	for _, path := range j.foreign {
		if err := os.Rename(path, filepath.Join(folder, filepath.Base(path))); err != nil {
			return "", err
		}
	}
	j.foreign = nil
	_ = j.home.ForgetVerification() // if there is one, it judged the store by those files
	files.SyncDir(folder)
	return folder, nil
}
