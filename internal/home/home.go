// Package home lays out the folder in which a node keeps everything, and says which machine
// this is. The forwarder uses it, so it imports nothing heavy.
package home

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/lineage-node/lineage-node/internal/smallfile"
)

// Home is a node's folder.
type Home string

// FromEnv returns LINEAGE_HOME, or else a folder in the user's state directory.
func FromEnv() (Home, error) {
	if dir := os.Getenv("LINEAGE_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Home(dir), err
	}
	state, err := stateDir()
	if err != nil {
		return "", fmt.Errorf("set LINEAGE_HOME: %w", err)
	}
	return Home(filepath.Join(state, "lineage-node")), nil
}

// stateDir does not follow XDG_STATE_HOME: hosts start hooks and MCP servers with differing
// environments, and all of them must find the same node.
func stateDir() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir()
	case "darwin":
		return os.UserConfigDir()
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".local", "state"), err
}

// Path names a file in the home.
func (h Home) Path(name string) string { return filepath.Join(string(h), name) }

// Store is JetStream's folder.
func (h Home) Store() string { return h.Path("store") }

// Heads holds snapshots of the state.
func (h Home) Heads() string { return h.Path("heads") }

// Mark is the high-water mark, kept outside the store so that it shows when the store loses its tail.
func (h Home) Mark() string { return h.Path("mark") }

// Spool holds the hooks that wait for a node.
func (h Home) Spool() string { return h.Path("spool") }

// Lock is held by whatever has the store open.
func (h Home) Lock() string { return h.Path("lock") }

// Create makes the home, for its owner alone.
func (h Home) Create() error {
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return err
	}
	return os.Chmod(string(h), 0o700)
}

// Machine is an opaque id of this machine. LINEAGE_MACHINE replaces it where a host name does not last.
func Machine() string {
	identity := os.Getenv("LINEAGE_MACHINE")
	if identity == "" {
		name, _ := os.Hostname() // the machine id may do alone
		identity = name + string(smallfile.FirstLine("/etc/machine-id"))
	}
	return strconv.FormatUint(xxhash.Sum64String(identity)>>16, 16)
}

// WriteFile replaces a file so that a crash leaves the old content or the new, for its owner alone.
func WriteFile(name string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(name), ".writing-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err == nil {
		SyncDir(filepath.Dir(name))
	}
	return err
}

// SyncDir makes a folder's entries durable, on the systems that can.
func SyncDir(name string) {
	if dir, err := os.Open(name); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
