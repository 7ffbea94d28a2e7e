package spool

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hosts"
)

// Drain hands everything that waits to send, in order and in batches, and deletes a file only
// once all of it has been taken. After an error the next drain begins that file again.
func (s Spool) Drain(send func([]hosts.Delivery) error) error {
	if s.size(openFile) > 0 {
		// Windows refuses while a forwarder has the file open; the next drain will get it.
		_ = os.Rename(s.path(openFile), s.path(fmt.Sprintf("%s%020d", takenPrefix, time.Now().UnixNano())))
	}
	for _, name := range s.taken() {
		if err := s.drainFile(name, send); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("drain the spool: %w", err)
		}
	}
	return nil
}

func (s Spool) taken() (names []string) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), takenPrefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s Spool) drainFile(name string, send func([]hosts.Delivery) error) error {
	file, err := os.Open(s.path(name))
	if err != nil {
		return err
	}
	err = readBatches(file, send)
	if file.Close(); err != nil {
		return err
	}
	return os.Remove(s.path(name))
}

func readBatches(r io.Reader, send func([]hosts.Delivery) error) error {
	batch := hosts.Batcher{Send: send}
	for lines := bufio.NewReader(r); ; {
		line, readErr := lines.ReadBytes('\n')
		if line = bytes.TrimSpace(line); len(line) > 0 {
			if err := batch.Add(parse(line), len(line)); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return batch.Flush()
		} else if readErr != nil {
			return readErr
		}
	}
}

// parse turns a damaged line into a rejection, so that the hook is still counted.
func parse(line []byte) hosts.Delivery {
	var d hosts.Delivery
	if json.Unmarshal(line, &d) != nil || d.Check() != nil {
		d = hosts.Reject(hosts.Arrival{ID: strconv.FormatUint(xxhash.Sum64(line), 36)}, "its line in the spool is damaged")
	}
	d.Mark(events.ViaSpool)
	return d
}
