package proximity

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/events"
)

// maxConflicts is how many one warning spells out.
const maxConflicts = 4

// findingsFrom gives the findings that some judgements change, among those under a prefix.
func (v *view) findingsFrom(judgements map[string]*judgement, prefix string) (changed []finding) {
	for key, c := range v.claims.Prefixed(prefix) {
		earlier, _ := v.findings.Get(key)
		f := finding{Claim: c.key()}
		switch j, isShared := judgements[key]; {
		case j != nil:
			f = j.finding(key, earlier)
		case isShared && earlier.Verdict == VerdictConflict:
			continue // it stands until git can say that it is over
		}
		if f.Verdict == VerdictConflict {
			f.Reader, f.ToldAt = earlier.Reader, earlier.ToldAt
		}
		if f != earlier && (f.Verdict != "" || earlier.Verdict != "") {
			changed = append(changed, f)
		}
	}
	return changed
}

// note stores a finding, and tells of a conflict if that or its reader is new.
func (u *update) note(f finding) {
	c, _ := u.claims.Get(f.Claim)
	earlier, _ := u.findings.Get(f.Claim)
	if f.Verdict == VerdictConflict {
		isNew := func(id string) bool { return !strings.Contains(earlier.With, id) }
		reader := u.readerOf(c)
		changesHands := reader != earlier.Reader && !u.leavesToHook(earlier.Reader)
		if reader != "" && (changesHands || slices.ContainsFunc(strings.Fields(f.With), isNew)) {
			f.Reader, f.ToldAt = reader, u.now
			u.warn(conflicts, reader, c.Machine)
		}
	}
	if f != earlier {
		u.outdate(conflicts, earlier.Reader, c.Machine)
		u.do(step{Find: &f})
	}
}

// leavesToHook keeps the background from passing on what the hook of that stop is passing on too.
func (v *view) leavesToHook(reader string) bool {
	return v.scope.Surface == plugin.SurfaceBackground && reader != "" && v.scope.StartedAt.Sub(v.agent(reader).StoppedAt) < time.Second
}

// readerOf gives who can act on a claim's conflict: its holder or, once that has finished, whoever is to merge its work.
func (v *view) readerOf(c Claim) string {
	if c.anonymous() || !v.stopped(c.Holder) {
		return c.Holder
	}
	for _, ancestor := range v.ancestors(c.Holder) {
		if !v.stopped(ancestor) {
			return ancestor
		}
	}
	return ""
}

// passOn tells whoever comes after a reader, if that has finished.
func (u *update) passOn(reader string) {
	for _, f := range slices.Collect(u.conflicts.Rows(reader)) {
		u.note(f)
	}
}

// judged is a holder with what git has shown of its change.
func (v *view) judged(c Claim) Holder {
	h := v.holder(c)
	f, _ := v.findings.Get(c.key())
	h.Change, h.Lines = f.Change, f.Lines
	return h
}

func (v *view) conflictText(reader string, since events.Time) string {
	var lines, morePaths []string
	told := map[string]bool{}
	for f := range v.conflicts.RowsFrom(reader, int64(since)) {
		c, _ := v.claims.Get(f.Claim)
		switch {
		case told[c.file()]: // a parent may hear of both sides
		case len(lines) < maxConflicts && len(strings.Join(lines, "")) < maxConflictBytes:
			lines = append(lines, v.conflictLine(reader, c, f))
		default:
			morePaths = append(morePaths, c.Path)
		}
		told[c.file()] = true
	}
	if len(lines) == 0 {
		return ""
	}
	if len(morePaths) > 0 {
		lines = append(lines, "Also in "+fileList(morePaths)+"; the tool proximity_status lists all.")
	}
	return strings.Join(lines, "\n") + "\nGit will not merge both by itself. To agree on who does what, use the lineage tool publish or ask."
}

// maxConflictBytes leaves room in a notice for one more line of the longest kind.
const maxConflictBytes = 1200

func (v *view) conflictLine(reader string, c Claim, f finding) string {
	own := v.judged(c)
	subject := "you"
	if c.Holder != reader {
		subject = "your subagent " + called(c.Holder, own.Name) + ", which has finished " + own.where(Claim{Machine: c.Machine}) + ","
	}
	line := fmt.Sprintf("Conflict in %s: %s %s", clip(c.Path), subject, own.deed())
	for _, other := range v.claims.Prefixed(c.file()) {
		if strings.Contains(f.With, other.id()) {
			h := v.judged(other)
			// Its lines are left out, since they count in another copy of the file.
			h.Lines = ""
			line += fmt.Sprintf("; %s %s %s", h.who(), h.deed(), h.where(c))
		}
	}
	return line + "."
}
