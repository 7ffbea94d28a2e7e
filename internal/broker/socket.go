package broker

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// maxSocketPath is what every system allows.
const maxSocketPath = 100

// Socket is a Unix socket that only this user can reach.
type Socket struct {
	Path     string
	listener net.Listener
	// scratch is the folder made for a socket whose proper place would not do.
	scratch string
}

// ListenSocket listens at path, in a folder that only its owner can enter. If the path is too
// long, or its file system has no sockets, it listens in a new private folder instead.
func ListenSocket(path string, serve func(net.Conn)) (*Socket, error) {
	s := &Socket{Path: path}
	err := s.listen()
	for _, base := range []string{os.TempDir(), "/tmp"} {
		if err == nil {
			break
		}
		s.removeScratch()
		if s.scratch, err = os.MkdirTemp(base, "lineage-"); err == nil {
			s.Path = filepath.Join(s.scratch, filepath.Base(path))
			err = s.listen()
		}
	}
	if err != nil {
		s.removeScratch()
		return nil, err
	}
	go s.accept(serve)
	return s, nil
}

func (s *Socket) listen() (err error) {
	if len(s.Path) > maxSocketPath {
		return errors.New("the path is too long for a socket")
	}
	_ = os.Remove(s.Path) // left by a crash; the home's lock shows that nobody uses it
	if s.listener, err = net.Listen("unix", s.Path); err == nil {
		_ = os.Chmod(s.Path, 0o600) // the folder is what keeps others out
	}
	return err
}

func (s *Socket) accept(serve func(net.Conn)) {
	for {
		client, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(10 * time.Millisecond) // out of file descriptors, for now
			continue
		}
		go serve(client)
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

// Close stops listening and removes the socket.
func (s *Socket) Close() {
	s.listener.Close()
	s.removeScratch()
}

func (s *Socket) removeScratch() {
	if s.scratch != "" {
		_ = os.Remove(s.scratch)
	}
}
