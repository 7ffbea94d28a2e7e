package setup

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/internal/base/worktree"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// switchedOff finds a switch that is off in the last file that sets it.
func (h Host) switchedOff(switches []hosts.Switch, subject string) *Obstacle {
	for _, s := range switches {
		file, key, value := h.lastValue(s)
		var remedy string
		switch {
		case s.Off == hosts.WhenTrue && value == true, s.Off == hosts.WhenFalse && value == false:
			remedy = fmt.Sprintf("remove %q from %s", key, file)
		case s.Off == hosts.WhenListed && slices.ContainsFunc(stringsOf(value), namesUs):
			remedy = fmt.Sprintf("take %s out of %q in %s", hosts.ServerName, key, file)
		case s.Off == hosts.WhenLeftOut && len(stringsOf(value)) > 0 && !slices.ContainsFunc(stringsOf(value), namesUs):
			remedy = fmt.Sprintf("add %q to %q in %s", hosts.ServerName, key, file)
		default:
			continue
		}
		return &Obstacle{subject + " switched off in " + file, remedy}
	}
	return nil
}

// namesUs reports whether an item of a list is a pattern for our server, or a command of ours.
func namesUs(item string) bool {
	matches, _ := path.Match(item, hosts.ServerName) // a bad pattern matches nothing
	return matches || strings.Contains(item, "lineage-hook")
}

func (h Host) lastValue(s hosts.Switch) (file, key string, value any) {
	for _, file := range slices.Backward(h.switchFiles(s)) {
		settings := readSettings(file)
		for _, key := range []string{s.Key, s.OldKey} {
			if value := valueAt(settings, key); value != nil {
				return file, key, value
			}
		}
	}
	return "", "", nil
}

// switchFiles lists those in which the host reads a switch where it is started, the one that counts most last.
func (h Host) switchFiles(s hosts.Switch) (paths []string) {
	for _, name := range h.Setup.Switches.User {
		if !s.OnlyInProject {
			paths = append(paths, filepath.Join(h.folder, name))
		}
	}
	for _, folder := range slices.Backward(ProjectsAround(h.workingFolder())) {
		for _, name := range h.Setup.Switches.Project {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	if shared, main := h.Setup.Switches.InMainWorktree, mainTwin(worktree.Workspace(h.workingFolder())); shared != "" && main != "" {
		paths = append(paths, filepath.Join(main, shared))
	}
	return paths
}

func (h Host) switchedOffByVariable() *Obstacle {
	for _, name := range h.Setup.Switches.Variables {
		if value := strings.ToLower(os.Getenv(name)); value == "1" || value == "true" {
			return &Obstacle{"its hooks are switched off by " + name, "start it without " + name + " in its environment"}
		}
	}
	return nil
}
