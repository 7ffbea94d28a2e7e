//go:build unix

package forwarder

import (
	"os"
	"strconv"
	"syscall"
)

// withholdInherited keeps from a child what the host left open beyond the standard three files.
// A host that reads such a pipe to its end would wait for as long as the node runs.
func withholdInherited() {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0) // as many as there are
	for _, name := range names {
		if fd, err := strconv.Atoi(name); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
