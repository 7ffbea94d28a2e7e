package proximity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/plugins/proximity/internal/git"
)

// attendedFor is how long after its last hook a worktree counts as an agent's own.
const attendedFor = 30 * time.Minute

// maxNeighbours bounds the worktrees that are looked at for a shell that has not named them.
const maxNeighbours = 64

// look is one at a worktree: it claims what shells have written, and ends the claims that are over.
// It has its own copy of what hooks have said, so that they need not wait for it.
type look struct {
	top   string
	began time.Time
	// here has the worktree's repository and branch.
	here Claim
	work *git.Work

	edits     map[string]edit
	visits    []visit
	confirmed map[string]git.Stamp
	// baseline is nil unless a hook has said that something went on there.
	baseline *git.Status
	heard    bool
	// attended is set where a person or an agent of its own may be writing.
	attended bool
}

// beginLook is called with the lock held.
func (t *worktree) beginLook() *look {
	l := &look{top: t.top, began: time.Now(), work: t.work, confirmed: t.confirmed}
	l.attended = time.Since(t.heardAt) < attendedFor
	l.heard = t.heardAt.After(t.baselineAt) || slices.ContainsFunc(t.visits, func(v visit) bool { return v.way != runsBeside })
	if l.heard {
		l.baseline = t.baseline
	}
	t.due, t.looking = notDue, true
	return l
}

// look moves the baseline only once its claims are stored, so a failure loses nothing.
func (w *watcher) look(ctx context.Context, t *worktree, l *look) error {
	here, err := w.locate(ctx, l.top)
	if err != nil {
		return err
	}
	if here.Worktree != l.top {
		return w.dropWorktree(ctx, here.Machine, l.top)
	}
	l.here = here
	status, err := git.Look(ctx, l.top)
	if err != nil {
		return err
	}
	earlier, confirmed := l.work, l.confirmed
	l.work, err = status.Work(ctx, earlier)
	if err != nil {
		return err
	}
	l.attended = l.attended || status.HasLinkedWorktrees()
	w.copyCalls(t, l)

	written := l.shellWrites(ctx)
	var held []Claim
	err = w.change(ctx, func(u *update) {
		u.claimShellWrites(l.here, written)
		held = slices.Collect(u.byPlace.Rows(l.here.place()))
	})
	if err != nil {
		return err
	}
	if err := w.endWhatIsOver(ctx, l, held); err != nil {
		return err
	}
	w.finishLook(t, l, l.work != earlier || len(l.edits) > 0 || !maps.Equal(l.confirmed, confirmed))
	return nil
}

// copyCalls comes after git has run, since that may have seen the writes of calls that began meanwhile.
func (w *watcher) copyCalls(t *worktree, l *look) {
	w.mu.Lock()
	defer w.mu.Unlock()
	t.cost = time.Since(l.began)
	l.edits = map[string]edit{}
	for path, e := range t.edits {
		l.edits[path] = *e
	}
	for _, v := range t.visits {
		l.visits = append(l.visits, visit{new(*v.shell), v.way})
	}
}

// locate gives a claim without path and holder. Its worktree is another, or none, if that one is gone.
func (w *watcher) locate(ctx context.Context, top string) (Claim, error) {
	r := w.open()
	defer r.Close()
	found, err := r.Locate(ctx, top)
	return Claim{Repository: found.Repository, Machine: r.Machine, Worktree: found.Worktree, Branch: found.Branch, Unnamed: true}, err
}

func (w *watcher) dropWorktree(ctx context.Context, machine, top string) error {
	var gone []Claim
	err := w.change(ctx, func(u *update) {
		gone = slices.Collect(u.byPlace.Rows(join(machine, top)))
		for _, c := range gone {
			u.end(c, StateGone)
		}
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range gone {
		w.review(c.Repository)
	}
	delete(w.worktrees, top)
	return err
}

// claimShellWrites leaves a file to the live agent who has claimed it there, unless another is sure to have written it.
func (u *update) claimShellWrites(here Claim, written []shellWrite) {
	for _, write := range written {
		c := here.by(write.who)
		c.Path, c.At = write.path, write.at
		isOthers := func(other Claim) bool {
			return other.place() == c.place() && other.Holder != c.Holder && !other.anonymous() && u.holder(other).Live
		}
		if write.timed && !c.anonymous() || !slices.ContainsFunc(rows(u.claims, c.file()), isOthers) {
			u.claim(c)
			u.reportTrespass(write.who.conversation, []Claim{c})
		}
	}
}

// endWhatIsOver also notes which claims git has confirmed.
func (w *watcher) endWhatIsOver(ctx context.Context, l *look, held []Claim) error {
	var over, onOtherBranch []Claim
	earlier := l.confirmed
	l.confirmed = map[string]git.Stamp{}
	for _, c := range held {
		_, wasConfirmed := earlier[c.Path]
		e, isEdited := l.edits[c.Path]
		switch {
		case l.work.Has(c.Path) || l.work.MayHave(c.Path) || l.work.Merging:
			l.confirmed[c.Path] = l.work.Stamp(c.Path)
			if c.Branch != l.here.Branch && !l.work.Merging {
				onOtherBranch = append(onOtherBranch, c)
			}
		case isEdited && (e.expected() || e.doneAt.After(l.began)):
		case !isEdited && !wasConfirmed && !c.Unnamed && time.Since(c.At.UTC()).Abs() < editTime: // another node may have had its hook
		default:
			over = append(over, c)
		}
	}
	if len(over)+len(onOtherBranch) == 0 {
		return nil
	}
	states := l.statesOf(ctx, over)
	return w.change(ctx, func(u *update) {
		for i, c := range over {
			if !w.editedSince(l, c.Path) {
				u.end(c, states[i])
			}
		}
		for _, c := range onOtherBranch {
			if present, holds := u.claims.Get(c.key()); holds {
				present.Branch = l.here.Branch
				u.do(step{Claim: &present})
			}
		}
	})
}

func (w *watcher) editedSince(l *look, path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	e := w.worktree(l.top).edits[path]
	return e != nil && (e.expected() || e.doneAt.After(l.began))
}

// statesOf says what has become of some changes that the worktree no longer has. One that was never
// committed has none.
func (l *look) statesOf(ctx context.Context, over []Claim) []string {
	states := make([]string, len(over))
	if len(over) == 0 {
		return states
	}
	first := slices.MinFunc(over, func(a, b Claim) int { return cmp.Compare(a.firstAt(), b.firstAt()) })
	for _, commit := range slices.Backward(l.work.OwnCommits(ctx, "", first.firstAt().UTC())) {
		paths := map[string]bool{}
		for _, path := range commit.Paths {
			paths[path] = true
		}
		isInHead := sync.OnceValue(func() bool { return l.work.Contains(ctx, commit.ID) })
		for i, c := range over {
			switch {
			case !paths[c.Path] || events.TimeOf(commit.At)+events.Second <= c.firstAt():
			case c.Branch == l.here.Branch || isInHead():
				states[i] = StateMerged
			default:
				states[i] = StateGone
			}
		}
	}
	return states
}

func (w *watcher) finishLook(t *worktree, l *look, hasNews bool) {
	neighbours := l.work.Neighbours()
	w.mu.Lock()
	defer w.mu.Unlock()
	t.work, t.confirmed = l.work, l.confirmed
	if l.heard {
		t.baseline, t.baselineAt = l.work.Status, l.began
	}
	maps.DeleteFunc(t.edits, func(_ string, e *edit) bool { return !e.expected() && e.doneAt.Before(l.began) })
	var ended []*shell
	t.visits = slices.DeleteFunc(t.visits, func(v visit) bool {
		isOver := !v.end.IsZero() && v.end.Before(l.began) || time.Since(v.began) > callTime
		if isOver && v.way == runsThere {
			ended = append(ended, v.shell)
		}
		return isOver
	})
	for _, s := range ended {
		for _, top := range neighbours[:min(len(neighbours), maxNeighbours)] {
			w.visit(top, s, runsBeside)
		}
	}
	if hasNews {
		w.review(l.here.Repository)
	}
}
