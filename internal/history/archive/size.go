package archive

import (
	"io/fs"
	"os"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
)

// Measure says how much room a home takes, with its archive wherever that lies.
func Measure(dir home.Home) *api.Disk {
	keep := dir.Retention()
	disk := &api.Disk{KeepDays: keep.Days, KeepBytes: keep.Bytes}
	entries, _ := os.ReadDir(string(dir))
	for _, entry := range entries {
		path := dir.Path(entry.Name())
		bytes := bytesAt(path)
		disk.Bytes += bytes
		switch path {
		case dir.Store():
			disk.StoreBytes += bytes
		case dir.Archive(), dir.Snapshots():
			disk.ArchiveBytes += bytes
		}
	}
	return disk
}

// bytesAt is the size of a file, or of all in a folder. What goes away meanwhile counts for nothing.
func bytesAt(path string) (bytes uint64) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return uint64(info.Size())
	}
	_ = fs.WalkDir(os.DirFS(path), ".", func(_ string, entry fs.DirEntry, err error) error { // it reports no error
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			bytes += uint64(info.Size())
		}
		return nil
	})
	return bytes
}
