package service

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/hosts"
)

// ServeForwarder answers the one request of a forwarder on a socket that only this user can
// reach. It speaks the forwarder's few lines of NATS itself: setting up a server connection for a
// single request would be much of the node's time for a hook.
func (s *Service) ServeForwarder(conn net.Conn) {
	defer conn.Close()
	began := time.Now()
	_ = conn.SetDeadline(began.Add(hookTimeout))
	inbox, request, err := readPublish(conn)
	if err != nil || s.reserve(s.hooks, len(request), true) != nil {
		return // the forwarder spools whatever is not answered
	}
	defer s.release(s.hooks, len(request))
	reply, err := s.guard(func() (any, error) { return forwardedAnswer(s.receiveForwarded(request), true) })
	if text, ok := reply.(json.RawMessage); ok && err == nil {
		_, _ = fmt.Fprintf(conn, "MSG %s 1 %d\r\n%s\r\n", inbox, len(text), text)
	}
	s.count("forward", err, began)
}

// readPublish passes over the lines before the forwarder's PUB.
func readPublish(conn io.Reader) (inbox string, request []byte, err error) {
	for lines := bufio.NewReaderSize(conn, 2048); ; {
		line, err := lines.ReadSlice('\n')
		if err != nil {
			return "", nil, err
		}
		words := strings.Fields(string(line))
		if len(words) != 4 || words[0] != "PUB" || words[1] != hosts.SubjectForward {
			continue
		}
		size, err := strconv.Atoi(words[3])
		if err != nil || size < 0 || size > api.MaxRequestBytes {
			return "", nil, cmp.Or(err, strconv.ErrRange)
		}
		request = make([]byte, size+len("\r\n"))
		_, err = io.ReadFull(lines, request)
		return words[2], request[:size], err
	}
}
