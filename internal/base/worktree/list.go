package worktree

import (
	"os"
	"path"
)

// Tops lists the worktrees that share this one's git folder, itself included. There is no main one
// if the repository is bare, or keeps its git folder elsewhere.
func (w Worktree) Tops() (main string, linked []string) {
	gitDir, _ := gitDirOf(w.Top)
	common := commonDir(gitDir)
	if common == gitDir {
		main = w.Top
	} else if path.Base(common) == ".git" {
		main = parent(common)
	}
	entries, _ := os.ReadDir(common + "/worktrees") // most repositories have none
	for _, entry := range entries {
		record := common + "/worktrees/" + entry.Name()
		top := parent(Clean(firstLine(record+"/gitdir"), record))
		if _, marked := gitDirOf(top); top != "" && marked {
			linked = append(linked, Real(top))
		}
	}
	return main, linked
}
