package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Commit is one that was made in a worktree.
type Commit struct {
	ID string
	// At is to the second.
	At    time.Time
	Paths []string
}

// OwnCommits lists, newest first, those made in this worktree since its head was at a commit, and
// since a time. The reflog tells them from commits that a pull or merge has brought.
func (c *Checkout) OwnCommits(ctx context.Context, sinceHead string, since time.Time) (commits []Commit) {
	entries, _ := c.list(ctx, "", "log", "--walk-reflogs", "-z", "--max-count=200", "--date=unix", "--format=%H %gd %gs")
	commits = readOwnCommits(entries, sinceHead, since)
	for i, commit := range commits {
		commits[i].Paths, _ = c.list(ctx, "", "diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id", commit.ID, "--")
	}
	return commits
}

// readOwnCommits takes entries like "ID HEAD@{SECONDS} commit: SUBJECT".
func readOwnCommits(reflog []string, sinceHead string, since time.Time) (commits []Commit) {
	for _, entry := range reflog {
		fields := strings.SplitN(entry, " ", 3)
		if len(fields) < 3 {
			continue
		}
		id, action := fields[0], fields[2]
		seconds, _ := strconv.ParseInt(strings.Trim(fields[1], "HEAD@{}"), 10, 64)
		if id == sinceHead || seconds < since.Unix() {
			break
		}
		if strings.HasPrefix(action, "commit") && !strings.HasPrefix(action, "commit (merge)") {
			commits = append(commits, Commit{ID: id, At: time.Unix(seconds, 0)})
		}
	}
	return commits
}

// Contains reports whether a commit is the head, or an ancestor of it.
func (s *Status) Contains(ctx context.Context, commit string) bool {
	return s.isAncestor(ctx, commit, s.Head)
}

func (c *Checkout) isAncestor(ctx context.Context, commit, of string) bool {
	_, err := c.git(ctx, "", "merge-base", "--is-ancestor", commit, of)
	return err == nil
}

// mergeBase gives the latest commit that the first shares with any of the others, or "" if there is none.
func (c *Checkout) mergeBase(ctx context.Context, commits ...string) (string, error) {
	base, err := c.git(ctx, "", append([]string{"merge-base"}, commits...)...)
	if exitCode(err) == 1 {
		return "", nil
	}
	return strings.TrimSpace(base), err
}
