package worktree

import (
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
)

// maxNames bounds the search of one folder for a name's spelling.
const maxNames = 20_000

// disk is what finding a spelling asks of the file system.
type disk struct {
	exists func(name string) bool
	list   func(folder string) []string
}

var thisDisk = disk{
	exists: func(name string) bool {
		_, err := os.Lstat(name)
		return err == nil
	},
	list: func(name string) []string {
		folder, err := os.Open(name)
		if err != nil {
			return nil
		}
		defer folder.Close()
		names, _ := folder.Readdirnames(maxNames) // a name that is not among them keeps its spelling
		return names
	},
}

// AsStored gives a clean path the upper and lower case that its names have on this machine's disk, as
// far as it exists. That differs only where the file system ignores case, as macOS's does.
func AsStored(name string) string {
	for existing := name; existing != ""; existing = parent(existing) {
		if thisDisk.exists(existing) {
			return thisDisk.asStored(existing) + name[len(existing):]
		}
	}
	return name
}

// asStored takes a path that exists. Where case counts, it costs one look at the disk.
func (d disk) asStored(name string) string {
	folder, last := parent(name), path.Base(name)
	if folder == "" {
		return name
	}
	join := func(folder, last string) string { return strings.TrimSuffix(folder, "/") + "/" + last }
	switch other := inOtherCase(last); {
	case other == last:
	case d.exists(join(folder, other)):
		last = spellingAmong(d.list(folder), last)
	case runtime.GOOS != "darwin": // where a volume that heeds case is mounted on one that does not
		return name
	}
	return join(d.asStored(folder), last)
}

func inOtherCase(name string) string {
	if upper := strings.ToUpper(name); upper != name {
		return upper
	}
	return strings.ToLower(name)
}

// spellingAmong prefers the name itself: where case counts, two names may differ only in that.
func spellingAmong(names []string, name string) string {
	i := slices.IndexFunc(names, func(stored string) bool { return strings.EqualFold(stored, name) })
	if i < 0 || slices.Contains(names, name) {
		return name
	}
	return names[i]
}
