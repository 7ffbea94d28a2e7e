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
	"github.com/lineage-node/lineage-node/internal/server/pipeline"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// ServeForwarder answers the one request of a forwarder on a socket that only this user can
// reach. It speaks the forwarder's few lines of NATS itself: setting up a server connection for a
// single request would be much of the node's time for a hook.
func (s *Service) ServeForwarder(conn net.Conn) {
	defer conn.Close()
	began := time.Now()
	_ = conn.SetDeadline(began.Add(hookTimeout))
	fromForwarder := bufio.NewReaderSize(conn, 2048)
	inbox, body, err := readPublish(fromForwarder)
	if err != nil || s.reserve(s.hooks, len(body), true) != nil {
		return // the forwarder spools whatever is not answered
	}
	defer s.free(s.hooks, len(body))

	request := s.parseForwarded(body)
	if request.Hook != nil && request.Token != "" {
		s.Node.Courier.KeepToken(request.Hook.Conversation, request.Token)
	}
	var hook *pipeline.Hook
	reply, err := s.guard(func() (any, error) {
		hook = s.Node.Hooks.Receive(request.Delivery, pipeline.Sender{Listens: true, Confirms: true})
		return runForwarded(hook, request.Hook)
	})
	sent := false
	if text, ok := reply.(json.RawMessage); ok && err == nil {
		_, writeErr := fmt.Fprintf(conn, "MSG %s 1 %d\r\n%s\r\n", inbox, len(text), text)
		sent = writeErr == nil
	}
	s.count("forward", err, began)
	if hook == nil || hook.Handover == nil {
		return
	}

	if sent && request.Confirms == wire.ByLine {
		_ = conn.SetDeadline(time.Time{}) // the handover has its own
		go func() { hook.Handover.Confirm(wire.ReadPrinted(fromForwarder)) }()
	} else {
		// Of a forwarder that does not confirm, all that is known is whether it was still there.
		hook.Handover.Confirm(sent)
		conn.Close()
	}
	hook.Handover.Await()
}

// readPublish passes over the lines before the forwarder's PUB.
func readPublish(lines *bufio.Reader) (inbox string, request []byte, err error) {
	for {
		line, err := lines.ReadSlice('\n')
		if err != nil {
			return "", nil, err
		}
		words := strings.Fields(string(line))
		if len(words) != 4 || words[0] != "PUB" || words[1] != wire.SubjectForward {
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
