package forwarder

import (
	"bufio"
	"bytes"
	"io"
	"os"
)

// askRemote hands the request to "lineage-node forward", which has TLS and a full NATS client.
// That program prints the answer as one line, and may stay behind to drain the spool.
func askRemote(request []byte, sending func()) ([]byte, error) {
	childIn, toChild, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer toChild.Close()
	fromChild, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer fromChild.Close()
	err = startNode([]string{"forward"}, childIn, childOut)
	childIn.Close()
	if childOut.Close(); err != nil {
		return nil, err
	}
	sending()
	if _, err := toChild.Write(append(request, '\n')); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(io.LimitReader(fromChild, maxReplyBytes)).ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	answer := bytes.TrimSpace(line)
	return answer, checkAnswer(answer)
}
