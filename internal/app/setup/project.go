package setup

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
)

// workingFolder is where the host is taken to be started.
func (h Host) workingFolder() string {
	if h.project != "" {
		return h.project
	}
	folder, _ := os.Getwd() // without one there is no project
	return folder
}

// foldersUpFrom lists a folder and all that are above it.
func foldersUpFrom(folder string) (folders []string) {
	for ; filepath.IsAbs(folder) && !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return folders
}

// ProjectsAround lists the folders whose settings may count in a folder, the nearest first. They end
// at the top of its worktree, and below the user's home, whose settings are no project's.
func ProjectsAround(folder string) []string {
	folders := foldersUpFrom(folder)
	user, _ := os.UserHomeDir()
	for i, above := range folders {
		if i > 0 && sameFile(above, user) {
			return folders[:i]
		}
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			return folders[:i+1]
		}
	}
	return folders
}

// Twins lists the same folder in the repository's other worktrees, where it is there.
func Twins(project string) (twins []string) {
	for _, twin := range inEachWorktree(project) {
		if files.IsDir(twin) && !sameFile(twin, project) {
			twins = append(twins, twin)
		}
	}
	return twins
}

// InRepository reports whether a project lies in a git worktree.
func InRepository(project string) bool { return inEachWorktree(project) != nil }

// inEachWorktree lists a folder's path in each worktree, the main one first. That is empty if the
// repository is bare.
func inEachWorktree(folder string) (paths []string) {
	folder = worktree.Real(worktree.Clean(folder, ""))
	here, found := worktree.Find(folder, "")
	if !found {
		return nil
	}
	main, linked := here.Tops()
	for _, top := range append([]string{main}, linked...) {
		if top != "" {
			top = filepath.Join(top, folder[len(here.Top):])
		}
		paths = append(paths, top)
	}
	return paths
}

// mainTwin is, for a folder of a linked worktree, the same folder of the main one, and else empty.
func mainTwin(folder string) string {
	if paths := inEachWorktree(folder); len(paths) > 0 && !sameFile(paths[0], folder) {
		return paths[0]
	}
	return ""
}

// whereHooksAreRead gives the host in the project whose hooks it runs in this one.
func (h Host) whereHooksAreRead() Host {
	if !h.Setup.Hooks.FromMainWorktree {
		return h
	}
	return h.In(mainTwin(h.project))
}

func (h Host) hooksReadElsewhere() *Obstacle {
	main := h.whereHooksAreRead()
	if main.project == h.project || main.HasHooks() {
		return nil
	}
	return &Obstacle{"in a linked worktree it runs the hooks of the main one, which has none of ours", "run this too: " + main.Command()}
}

// Command is what sets the host up in its scope.
func (h Host) Command() string {
	command := "lineage-node setup --host " + h.Name
	if h.project != "" {
		command += " --project " + Quote(h.project)
	}
	return command
}
