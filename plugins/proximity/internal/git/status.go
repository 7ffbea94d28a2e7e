package git

import (
	"context"
	"os"
	"slices"
	"strings"
)

// Status is how a worktree stands to the commit at its head, at one look.
type Status struct {
	*Checkout
	Head, Branch string
	// Dirty lists the files that differ from the head, the tracked ones first.
	Dirty []Dirty
	// Nested lists the folders that are repositories of their own, unless they are ignored.
	Nested []string
	// Merging is set during a merge, a rebase or the like, when the files are neither one side's nor the other's.
	Merging bool

	history historyStamps
}

// Dirty is a file that differs from the head.
type Dirty struct {
	Path  string
	Stamp Stamp
	// MaybeTouched marks one that only its filter could compare.
	MaybeTouched bool
	// Brought marks one that a merge has put there.
	Brought   bool
	untracked bool
}

// unborn is the head of a branch without a commit.
const unborn = "(initial)"

// Look takes the status of a worktree.
func Look(ctx context.Context, top string) (*Status, error) {
	c, err := Open(ctx, top)
	if err != nil {
		return nil, err
	}
	s := &Status{Checkout: c, history: c.historyStamps()}
	s.Merging = c.has("MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")
	entries, err := c.list(ctx, "", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	rewritten := s.read(entries, s.Merging || c.has("SQUASH_MSG"))
	comparisons, err := c.compareFiltered(ctx, rewritten)
	s.Dirty = slices.DeleteFunc(s.Dirty, func(d Dirty) bool { return comparisons[d.Path] == same })
	for i, d := range s.Dirty {
		s.Dirty[i].MaybeTouched = comparisons[d.Path] == undecided
	}
	return s, err
}

func (c *Checkout) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return StampOf(c.ownDir, name) != Stamp{} })
}

// fieldCounts goes by an entry's first letter: a changed file, one with a conflict, and an untracked one.
var fieldCounts = map[byte]int{'1': 9, 'u': 11, '?': 2}

// read returns the blobs of the files that differ in nothing but their unstaged content.
func (s *Status) read(entries []string, merging bool) (rewritten map[string]string) {
	rewritten = map[string]string{}
	for _, entry := range entries {
		if commit, is := strings.CutPrefix(entry, "# branch.oid "); is {
			s.Head = commit
		} else if branch, is := strings.CutPrefix(entry, "# branch.head "); is && branch != "(detached)" {
			s.Branch = branch
		}
		// The path is the last of as many fields as this kind of entry has.
		count := fieldCounts[entry[0]]
		fields := strings.SplitN(entry, " ", count)
		if count == 0 || len(fields) < count {
			continue
		}
		path, untracked := fields[len(fields)-1], entry[0] == '?'
		if folder, isRepository := strings.CutSuffix(path, "/"); isRepository {
			s.Nested = append(s.Nested, folder)
			continue
		}
		if untracked && isPlaceholder(s.Top+"/"+path) {
			continue
		}
		const stagedMode, presentMode, stagedBlob = 4, 5, 7
		if strings.HasPrefix(entry, "1 .M N... 100") && fields[stagedMode] == fields[presentMode] {
			rewritten[path] = fields[stagedBlob]
		}
		onlyStaged := entry[0] == 'u' || entry[0] == '1' && strings.HasSuffix(fields[1], ".")
		s.Dirty = append(s.Dirty, Dirty{Path: path, Stamp: StampOf(s.Top, path), Brought: merging && onlyStaged, untracked: untracked})
	}
	return rewritten
}

// isPlaceholder finds the empty, read-only files that a sandbox makes, to have something to mount over.
func isPlaceholder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Size() == 0 && (info.Mode().Perm()&0o222 == 0 || info.Mode()&os.ModeDevice != 0)
}

// Equal reports whether nothing has happened between two looks.
func (s *Status) Equal(other *Status) bool {
	return s.Head == other.Head && s.Merging == other.Merging && s.history == other.history && slices.Equal(s.Dirty, other.Dirty)
}

// HistoryMoved reports, without running git, whether the head or a main line may have moved since the look.
func (s *Status) HistoryMoved() bool { return s.historyStamps() != s.history }

// Neighbours lists the tops of the repository's worktrees, and of the repositories within this one.
func (s *Status) Neighbours() (tops []string) {
	if main, isCheckedOut := strings.CutSuffix(s.commonDir, "/.git"); isCheckedOut {
		tops = append(tops, main)
	}
	linked, _ := os.ReadDir(s.commonDir + "/worktrees")
	for _, entry := range linked {
		link := ReadSmall(s.commonDir + "/worktrees/" + entry.Name() + "/gitdir")
		if top, found := strings.CutSuffix(strings.TrimSpace(link), "/.git"); found {
			tops = append(tops, top)
		}
	}
	for _, folder := range s.Nested {
		tops = append(tops, s.Top+"/"+folder)
	}
	modules := ReadSmall(s.Top + "/.gitmodules")
	for line := range strings.Lines(modules) {
		if folder, found := strings.CutPrefix(strings.TrimSpace(line), "path = "); found {
			tops = append(tops, s.Top+"/"+folder)
		}
	}
	return tops
}
