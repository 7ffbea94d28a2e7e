//go:build linux || darwin || freebsd

package freespace

import (
	"errors"
	"os"
	"syscall"
)

// isRoot may use the blocks that a file system keeps back.
var isRoot = os.Geteuid() == 0

func bytes(folder string) (uint64, error) {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(folder, &disk); err != nil {
		return 0, err
	} else if disk.Blocks == 0 {
		return 0, errors.ErrUnsupported
	}
	blocks := uint64(max(disk.Bavail, 0)) //nolint:unconvert // signed on some systems
	if isRoot {
		blocks = disk.Bfree
	}
	return blocks * uint64(disk.Bsize), nil
}
