//go:build linux || darwin || freebsd

package journal

import (
	"os"
	"syscall"
)

var isRoot = os.Geteuid() == 0

func freeBytes(dir string) (free uint64, known bool) {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return 0, false
	}
	blocks := uint64(max(disk.Bavail, 0)) //nolint:unconvert // signed on some systems
	if isRoot {
		blocks = disk.Bfree
	}
	return blocks * uint64(disk.Bsize), true
}
