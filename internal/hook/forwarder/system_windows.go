package forwarder

import (
	"io"
	"net"
	"syscall"
)

const executableSuffix = ".exe"

func dial(socket string) (io.ReadWriteCloser, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return nil, errNoNode
	}
	return conn, nil
}

// detached gives a process a group and a console of its own, so that it outlives the agent. The console
// has no window. Without one to inherit, git and each other program that the node runs would open its own.
func detached() *syscall.SysProcAttr {
	const createNoWindow = 0x08000000
	return &syscall.SysProcAttr{CreationFlags: createNoWindow | syscall.CREATE_NEW_PROCESS_GROUP}
}

// discards has nothing to find where a write to a closed stdout fails.
func discards(io.Writer) bool { return false }
