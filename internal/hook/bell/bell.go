// Package bell keeps the files through which a node reaches idle roots on its own machine. The
// forwarder hangs one for a root, given the user's consent. A host may watch the file; otherwise it
// says where the host's own program or socket is.
//
// That is not in the journal, since a node must not run a program that a remote client has named.
package bell

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/lineage-node/lineage-node/internal/base/home"
)

// Bell is the path of one root's file.
type Bell string

// Address is what a bell holds. Any part may be absent, and then the host's defaults count.
type Address struct {
	Program string `json:"program,omitempty"`
	// Folder is where the host keeps its settings and sessions.
	Folder string `json:"folder,omitempty"`
	// Socket is the session's own inbox, on a host that has one. Its token is never written down.
	Socket string `json:"socket,omitempty"`
}

// Name is the name of a root's file. A conversation's id may hold any character, so it has a digest.
func Name(host, conversation string) string {
	return host + "-" + strconv.FormatUint(xxhash.Sum64String(conversation), 16)
}

// Of gives a root's bell, hung or not.
func Of(dir home.Home, host, conversation string) Bell {
	return Bell(filepath.Join(dir.Bells(), Name(host, conversation)))
}

// Hang leaves a bell that is as it should be alone, since writing it would ring it.
func (b Bell) Hang(address Address) error {
	if hung, err := b.Address(); err == nil && hung == address {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(b)), 0o700); err != nil {
		return err
	}
	text, _ := json.Marshal(address) // plain strings
	return os.WriteFile(string(b), text, 0o600)
}

// Hung reports whether the bell is there.
func (b Bell) Hung() bool {
	_, err := os.Stat(string(b))
	return err == nil
}

// Address reads the bell.
func (b Bell) Address() (address Address, err error) {
	text, err := os.ReadFile(string(b))
	if err != nil {
		return address, err
	}
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	err = json.Unmarshal(firstLine, &address)
	return address, err
}

// Touch rings a bell that its host watches. It changes the size too, since a watcher may compare
// times that are coarse.
func (b Bell) Touch() error {
	file, err := os.OpenFile(string(b), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n")
	return errors.Join(err, file.Close())
}

// TakeDown removes all the bells of a host.
func TakeDown(dir home.Home, host string) error {
	return remove(dir, func(file fs.FileInfo) bool { return strings.HasPrefix(file.Name(), host+"-") })
}

// Tidy removes the bells that are older than cutoff, but for those with the names to keep.
func Tidy(dir home.Home, keep map[string]bool, cutoff time.Time) error {
	return remove(dir, func(file fs.FileInfo) bool { return !keep[file.Name()] && file.ModTime().Before(cutoff) })
}

func remove(dir home.Home, goes func(fs.FileInfo) bool) error {
	entries, err := os.ReadDir(dir.Bells())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if file, gone := entry.Info(); gone == nil && goes(file) {
			err = errors.Join(err, os.Remove(filepath.Join(dir.Bells(), file.Name())))
		}
	}
	return err
}
