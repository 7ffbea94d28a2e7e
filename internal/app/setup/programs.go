package setup

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// Install is the command that installs both programs.
const Install = "go install github.com/lineage-node/lineage-node/cmd/...@latest"

// Programs holds absolute paths, since a host may not have the user's PATH.
type Programs struct {
	Node string `json:"node"`
	Hook string `json:"hook"`
	// userHome is empty where paths are to be written in full.
	userHome string
}

// FindPrograms finds this program, and the forwarder beside it or else on the PATH.
func FindPrograms() (Programs, error) {
	node, err := os.Executable()
	if err != nil {
		return Programs{}, err
	}
	// A package manager's link outlasts an upgrade, and the file that it leads to does not.
	if link, err := exec.LookPath(filepath.Base(node)); err == nil && filepath.IsAbs(link) && sameFile(link, node) {
		node = link
	}
	for _, name := range []string{filepath.Join(filepath.Dir(node), "lineage-hook"), "lineage-hook"} {
		if hook, err := exec.LookPath(name); err == nil && filepath.IsAbs(hook) {
			return Programs{Node: node, Hook: hook, userHome: expandableHome()}, nil
		}
	}
	return Programs{}, api.Errorf(api.NotFound, "lineage-hook is neither beside %s nor on the PATH", node)
}

// expandableHome is the user's home, but for Windows, where hosts and shells name it in no one way.
func expandableHome() string {
	if onWindows {
		return ""
	}
	user, _ := os.UserHomeDir() // without one, no program lies in it
	return user
}

// spell writes a program's path from the user's home, given a host's name for that, so that settings
// which are copied to another home still work.
func (p Programs) spell(program, home string) string {
	if home == "" || p.userHome == "" {
		return program
	}
	// The home may be reached through a link, so its text is not compared.
	for folder := filepath.Dir(program); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if sameFile(folder, p.userHome) {
			return home + program[len(folder):]
		}
	}
	return program
}

// inFull gives the same programs, to be written by absolute path.
func (p Programs) inFull() Programs { return Programs{Node: p.Node, Hook: p.Hook} }

// isSpelled reports whether spell could have written a path, here or on a Unix whose settings have been copied.
func isSpelled(program, home string) bool {
	return filepath.IsAbs(program) || path.IsAbs(filepath.ToSlash(program)) || home != "" && strings.HasPrefix(program, home+"/")
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// programName is the last element of a path, without Windows' ending.
func programName(program string) string {
	return strings.TrimSuffix(path.Base(filepath.ToSlash(program)), ".exe")
}

// ownsServer reports whether a server's command is one that setup writes. One that the user wrote
// for our server is left alone, and any other is in the way.
func (p Programs) ownsServer(command, home string, line int) (bool, error) {
	if name := programName(command); name != "lineage-node" && (p.Node == "" || name != programName(p.Node)) {
		return false, lineError(line, "another MCP server is named %q; rename or remove it", hosts.ServerName)
	}
	return isSpelled(command, home), nil
}

func lineError(line int, format string, args ...any) error {
	return api.Errorf(api.InvalidInput, "line %d: %s", line, fmt.Sprintf(format, args...))
}
