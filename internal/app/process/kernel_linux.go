package process

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/lineage-node/lineage-node/internal/base/home"
)

// lockingNode asks the kernel which node holds a home's lock. It gives 0 if nothing does, or
// another command such as verify.
func lockingNode(dir home.Home) int {
	lock, err := os.Stat(dir.Lock())
	if err != nil {
		return 0
	}
	inode := lock.Sys().(*syscall.Stat_t).Ino //nolint:errcheck // so it is on Linux
	locks, _ := os.ReadFile("/proc/locks")
	for _, pid := range lockHolders(string(locks), inode) {
		if isServing(pid) && hasOpen(pid, lock) {
			return pid
		}
	}
	return 0
}

// lockHolders lists the processes that have a write lock on a file of this number, given /proc/locks.
func lockHolders(locks string, inode uint64) (pids []int) {
	for line := range strings.Lines(locks) {
		// 1: FLOCK ADVISORY WRITE PID MAJOR:MINOR:INODE 0 EOF
		fields := strings.Fields(line)
		if len(fields) < 6 || fields[3] != "WRITE" || !strings.HasSuffix(fields[5], fmt.Sprint(":", inode)) {
			continue
		}
		if pid, err := strconv.Atoi(fields[4]); err == nil && pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

func isServing(pid int) bool {
	arguments, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return slices.Contains(strings.Split(string(arguments), "\x00"), "serve")
}

// hasOpen rules out a file with the same number on another disk.
func hasOpen(pid int, file os.FileInfo) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		opened, err := os.Stat(descriptor)
		return err == nil && os.SameFile(opened, file)
	})
}

// listeningProcess asks the kernel, since a node in a container announces an id that means another
// process here. It gives 0 for a process that cannot be seen from this one.
func listeningProcess(conn *net.UnixConn, _ int) (pid int) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}
