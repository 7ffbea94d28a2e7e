// Package home lays out the folder in which a node keeps everything, and says which machine
// this is. The forwarder uses it, so it imports nothing heavy.
package home

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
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

// Heads holds the latest states, from which a node starts.
func (h Home) Heads() string { return h.Path("heads") }

// Snapshots holds earlier states, from which a look at the past begins.
func (h Home) Snapshots() string { return h.Path("snapshots") }

// Mark is the high-water mark, kept outside the store so that it shows when the store loses its tail.
func (h Home) Mark() string { return h.Path("mark") }

// Archive holds the compressed segments of an archived journal. It may be moved elsewhere.
func (h Home) Archive() string { return h.Path("archive") }

// Base is the state at the position where the archive ends and the store takes over.
func (h Home) Base() string { return h.Path("base") }

// Spool holds the hooks that wait for a node.
func (h Home) Spool() string { return h.Path("spool") }

// Bells holds a file for each root that may be woken.
func (h Home) Bells() string { return h.Path("bells") }

// Lock is held by whatever has the store open.
func (h Home) Lock() string { return h.Path("lock") }

// Create makes the home, for its owner alone.
func (h Home) Create() error {
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return err
	}
	return os.Chmod(string(h), 0o700)
}
