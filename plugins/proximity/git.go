package proximity

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const gitTimeout = 10 * time.Second

// checkout is the top of a worktree on this machine.
type checkout string

type pathSet map[string]bool

// git runs a command that only reads, takes no lock and starts no monitor. It splits the output at NULs.
func (c checkout) git(ctx context.Context, stdin string, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}, args...)...)
	command.Dir, command.Stdin, command.WaitDelay = string(c), strings.NewReader(stdin), 100*time.Millisecond
	// Naming the git folder keeps git from answering for a checkout around a deleted one.
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	command.Env = slices.Concat(inherited, []string{"GIT_DIR=" + string(c) + "/.git", "GIT_WORK_TREE=" + string(c)})
	output, err := command.Output()
	return slices.DeleteFunc(strings.Split(string(output), "\x00"), func(field string) bool { return field == "" || !utf8.ValidString(field) }), err
}

func setOf(paths []string) pathSet {
	set := make(pathSet, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// ignored picks out the paths that git ignores. Without git it picks none.
func (c checkout) ignored(ctx context.Context, paths []string) pathSet {
	// The prefix keeps a name that begins with a colon from being read as a pattern.
	found, _ := c.git(ctx, "./"+strings.Join(paths, "\x00./"), "check-ignore", "-z", "--stdin")
	for i := range found {
		found[i] = strings.TrimPrefix(found[i], "./")
	}
	return setOf(found)
}

// status gives the commit at the head, and the files that differ from it or are new.
func (c checkout) status(ctx context.Context) (head string, dirty []string, err error) {
	entries, err := c.git(ctx, "", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
	for _, entry := range entries {
		// The path is the last of as many fields as this kind of entry has.
		fields := map[byte]int{'1': 9, 'u': 11, '?': 2}[entry[0]]
		if commit, isHead := strings.CutPrefix(entry, "# branch.oid "); isHead {
			head = commit
		} else if parts := strings.SplitN(entry, " ", fields); len(parts) > 0 && !strings.HasSuffix(entry, "/") {
			dirty = append(dirty, parts[len(parts)-1])
		}
	}
	return head, dirty, err
}

// committed lists the files of the commits that were made in this worktree since its head was at
// the given commit. The reflog tells these from commits that a pull or merge brought.
func (c checkout) committed(ctx context.Context, since string) []string {
	entries, _ := c.git(ctx, "", "log", "--walk-reflogs", "-z", "--max-count=200", "--format=%H %gs")
	var commits []string
	for _, entry := range entries {
		commit, action, _ := strings.Cut(entry, " ")
		if commit == since {
			break
		}
		if strings.HasPrefix(action, "commit") && !strings.HasPrefix(action, "commit (merge)") {
			commits = append(commits, commit+"\n")
		}
	}
	if len(commits) == 0 {
		return nil
	}
	paths, _ := c.git(ctx, strings.Join(commits, ""), "diff-tree", "--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id")
	return paths
}

// unmerged lists the files with a change that is uncommitted, or that none of the main lines has.
// It is nil if git cannot say.
func (c checkout) unmerged(ctx context.Context) pathSet {
	_, dirty, err := c.status(ctx)
	if err != nil {
		return nil
	}
	lines := []string{"refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"}
	if info, err := os.Stat(string(c) + "/.git"); err == nil && !info.IsDir() {
		lines = append(lines, "main-worktree/HEAD")
	}
	found, _ := c.git(ctx, strings.Join(lines, "\n")+"\n", "cat-file", "--batch-check=%(objectname)")
	tips := slices.DeleteFunc(strings.Split(strings.Join(found, ""), "\n"), func(tip string) bool { return tip == "" || strings.Contains(tip, " ") })
	slices.Sort(tips)
	var ahead []string
	for i, tip := range slices.Compact(tips) {
		// A file is ahead if this branch changed it and the line's copy differs, so a squashed merge counts.
		changed, _ := c.git(ctx, "", "diff", "--name-only", "-z", "--no-renames", tip+"...HEAD")
		differing, _ := c.git(ctx, "", "diff", "--name-only", "-z", "--no-renames", tip, "HEAD")
		if i == 0 {
			ahead = changed
		}
		isChanged, differs := setOf(changed), setOf(differing)
		ahead = slices.DeleteFunc(ahead, func(path string) bool { return !isChanged[path] || !differs[path] })
	}
	if ctx.Err() != nil {
		return nil
	}
	return setOf(append(dirty, ahead...))
}
