package hosts

import (
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
)

// Disk is what can be seen of the machine on which an agent runs. Paths are clean, and whatever
// cannot be read is empty.
type Disk interface {
	Read(name string) []byte
	FirstLine(name string) []byte
	// Head and Tail give up to size bytes from either end of a file.
	Head(name string, size int) []byte
	Tail(name string, size int) []byte
	// Folders lists the names of the folders in a folder.
	Folders(name string) []string
	// Files does that for files. It may leave out those that have not changed since a time.
	Files(name string, since time.Time) []string
	Real(name string) string
	Worktree(folder, machine string) (worktree.Worktree, bool)
}

// LocalDisk is this machine's file system.
type LocalDisk struct{}

// Read implements [Disk].
func (LocalDisk) Read(name string) []byte { return files.ReadSmall(name) }

// FirstLine implements [Disk].
func (LocalDisk) FirstLine(name string) []byte { return files.FirstLine(name) }

// Real implements [Disk].
func (LocalDisk) Real(name string) string { return worktree.Real(name) }

// Worktree implements [Disk].
func (LocalDisk) Worktree(folder, machine string) (worktree.Worktree, bool) {
	return worktree.Find(folder, machine)
}

// Head implements [Disk].
func (LocalDisk) Head(name string, size int) []byte { return files.Head(name, size) }

// Tail implements [Disk].
func (LocalDisk) Tail(name string, size int) []byte { return files.Tail(name, size) }

// Folders implements [Disk].
func (LocalDisk) Folders(name string) (names []string) {
	entries, _ := os.ReadDir(name)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Files implements [Disk].
func (LocalDisk) Files(name string, since time.Time) (names []string) {
	entries, _ := os.ReadDir(name)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.IsDir() && !info.ModTime().Before(since) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// RecordedDisk holds the host files of a capture. The zero value is a machine of which nothing
// can be seen.
type RecordedDisk struct {
	texts map[string]string
	// folders and files hold the names in each folder.
	folders, files map[string][]string
}

// Add makes a file readable from now on.
func (d *RecordedDisk) Add(name, text string) {
	if d.texts == nil {
		d.texts, d.folders, d.files = map[string]string{}, map[string][]string{}, map[string][]string{}
	}
	name = worktree.Clean(name, "")
	if _, known := d.texts[name]; !known {
		folder, file := path.Split(name)
		d.files[folder] = append(d.files[folder], file)
	}
	d.texts[name] = text
	if above, folder := path.Split(path.Dir(name)); !slices.Contains(d.folders[above], folder) {
		d.folders[above] = append(d.folders[above], folder)
	}
}

// Read implements [Disk].
func (d *RecordedDisk) Read(name string) []byte { return []byte(d.texts[name]) }

// FirstLine implements [Disk].
func (d *RecordedDisk) FirstLine(name string) []byte {
	line, _, _ := strings.Cut(d.texts[name], "\n")
	return []byte(line)
}

// Folders implements [Disk].
func (d *RecordedDisk) Folders(name string) []string { return d.folders[name+"/"] }

// Files implements [Disk].
func (d *RecordedDisk) Files(name string, _ time.Time) []string { return d.files[name+"/"] }

// Head implements [Disk].
func (d *RecordedDisk) Head(name string, size int) []byte {
	text := d.texts[name]
	return []byte(text[:min(size, len(text))])
}

// Tail implements [Disk].
func (d *RecordedDisk) Tail(name string, size int) []byte {
	text := d.texts[name]
	return []byte(text[max(len(text)-size, 0):])
}

// Real implements [Disk].
func (*RecordedDisk) Real(name string) string { return name }

// Worktree implements [Disk].
func (*RecordedDisk) Worktree(string, string) (worktree.Worktree, bool) {
	return worktree.Worktree{}, false
}
