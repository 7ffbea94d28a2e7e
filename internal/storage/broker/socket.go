package broker

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/spare"
)

// maxSocketPath is what every system allows.
const maxSocketPath = 100

// Socket is a Unix socket that only this user can reach.
type Socket struct {
	// Path is where it listens, which is its proper place unless that will not do.
	Path   string
	proper string
	serve  func(net.Conn)

	listener *net.UnixListener
	file     fs.FileInfo
}

// ListenSocket listens at path, in a folder that only its owner can enter. If the path is too
// long, or its file system has no sockets, it listens in a new private folder instead.
func ListenSocket(path string, serve func(net.Conn)) (*Socket, error) {
	s := &Socket{proper: path, serve: serve}
	if err := s.Listen(); err != nil {
		return nil, err
	}
	return s, nil
}

// Listen makes the socket anew, perhaps at another path. Open connections go on.
func (s *Socket) Listen() error {
	s.Close()
	err := s.listenAt(s.proper)
	for _, base := range []string{os.TempDir(), "/tmp"} {
		if err != nil {
			err = s.listenInScratch(base)
		}
	}
	return err
}

func (s *Socket) listenInScratch(base string) error {
	scratch, err := os.MkdirTemp(base, "lineage-")
	if err != nil {
		return err
	}
	err = s.listenAt(filepath.Join(scratch, filepath.Base(s.proper)))
	if err != nil {
		_ = os.Remove(scratch)
	}
	return err
}

func (s *Socket) listenAt(path string) error {
	if len(path) > maxSocketPath {
		return errors.New("the path is too long for a socket")
	}
	_ = os.Remove(path) // left by a crash; the home's lock shows that nobody uses it
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false) // by then the path may be a successor's
	_ = os.Chmod(path, 0o600)        // the folder is what keeps others out
	s.Path = path
	s.listener = listener
	s.file, _ = os.Lstat(path) // if it is gone already, it is not in place
	go accept(listener, s.serve)
	return nil
}

// InPlace reports whether the path still leads to this socket.
func (s *Socket) InPlace() bool {
	now, err := os.Lstat(s.Path)
	return s.listener != nil && err == nil && os.SameFile(s.file, now)
}

func accept(listener net.Listener, serve func(net.Conn)) {
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(10 * time.Millisecond) // out of file descriptors, for now
			continue
		}
		spare.Go(func() { serve(client) })
	}
}

// Bridge joins a connection to the server, which can itself listen only on TCP.
func (b *Broker) Bridge(client net.Conn) {
	inner, err := b.InProcessConn()
	if err != nil {
		client.Close()
		return
	}
	go pump(inner, client)
	pump(client, inner)
}

var buffers = sync.Pool{New: func() any { return new([8 << 10]byte) }}

func pump(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	buffer := buffers.Get().(*[8 << 10]byte) //nolint:errcheck // the pool holds nothing else
	defer buffers.Put(buffer)
	// The wrappers hide ReadFrom and WriteTo, which would allocate a buffer of their own.
	_, _ = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:])
}

// Close stops listening, and removes the socket unless something else has taken its place.
func (s *Socket) Close() {
	if s.listener == nil {
		return
	}
	if s.InPlace() {
		_ = os.Remove(s.Path)
	}
	if s.Path != s.proper {
		_ = os.Remove(filepath.Dir(s.Path))
	}
	s.listener.Close()
	s.listener = nil
}
