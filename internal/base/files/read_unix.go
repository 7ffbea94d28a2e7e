//go:build unix

package files

import "syscall"

// descriptor stands in for an os.File, which would spend five more system calls on each open.
type descriptor int

func openRegular(name string) (file regularFile, length int64, err error) {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, 0, err
	}
	var info syscall.Stat_t
	if syscall.Fstat(fd, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFREG {
		info.Size = 0
	}
	return descriptor(fd), info.Size, nil
}

func (d descriptor) Read(into []byte) (int, error) {
	n, err := syscall.Read(int(d), into)
	return max(n, 0), err
}

func (d descriptor) ReadAt(into []byte, offset int64) (int, error) {
	n, err := syscall.Pread(int(d), into, offset)
	return max(n, 0), err
}

func (d descriptor) Close() error { return syscall.Close(int(d)) }
