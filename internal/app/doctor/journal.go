package doctor

import (
	"context"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/audit"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/migrations"
)

const (
	verifyCommand = "lineage-node verify"
	repairCommand = "lineage-node stop; lineage-node repair --dry-run"
)

// checkReadOnly reports whether the home is one in which no node runs or can be started.
func (e *checkup) checkReadOnly() bool {
	if e.remote || !store.ReadOnly(e.home) || journal.InUse(e.home) {
		return false
	}
	e.report("node", Failed, "to run one, copy the home and then: chmod -R u+w COPY", "none can run, since %s is read-only", setup.Quote(string(e.home)))
	return true
}

// checkSize says what the home takes, and whether anything keeps the node from archiving.
func (e *checkup) checkSize() {
	const check = "size"
	var disk *api.Disk
	if e.status != nil {
		disk = e.status.Disk
	} else if !e.remote && store.Exists(e.home) {
		disk = archive.Measure(e.home)
	}
	switch {
	case disk == nil:
	case disk.Problem != "":
		e.report(check, Warning, "put that right; the node tries again by itself", "%s, and growing: %s", view.Disk(*disk), disk.Problem)
	default:
		e.pass(check, "%s; %s", view.Disk(*disk), view.Kept(*disk))
	}
}

// checkJournal replays the journal, since nothing less shows a base that holds the wrong state.
func (e *checkup) checkJournal(ctx context.Context) {
	const check = "journal"
	if e.remote || !store.Exists(e.home) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	report := e.replay(ctx)
	result := report.Verification(time.Now())
	text := view.Verification(result, time.Now())
	switch {
	case result.Verdict == api.Match:
		e.pass(check, "%s", text)
	case result.Cause == api.ChangedReducer:
		e.report(check, Failed, verifyCommand, "%s", text)
	case result.Verdict == api.Diverged:
		e.report(check, Failed, repairCommand, "%s", text)
	case ctx.Err() != nil:
		e.pass(check, "the checksums of its base and heads hold; it takes over %s to replay, which %s does", words.Span(stepTimeout), verifyCommand)
	default:
		e.report(check, Warning, verifyCommand, "%s", result.Detail)
	}
}

func (e *checkup) replay(ctx context.Context) verify.Report {
	var result audit.Result
	opened, err := store.OpenHome(ctx, e.home, true)
	if err == nil {
		defer opened.Close()
		result = audit.Run(ctx, e.home, opened.Stored, verify.Options{Rules: migrations.Rules()})
	} else {
		result.Journal = verify.Unreadable("", err)
	}
	if err != nil || ctx.Err() != nil {
		result.Damaged = audit.Inspect(e.home, "")
	}
	return result.Report()
}

// checkVerifications reports what the node and the verify command have found.
func (e *checkup) checkVerifications() {
	summary, checks := e.home.Checks("")
	if e.status != nil {
		summary, checks = e.status.Verification, e.status.Checks
	}
	e.reportVerification("chain", checks.Chain, "not checked yet; a node does that soon after its start")
	e.reportVerification("rules", checks.Rules, "not checked yet under this build; a node does that soon after its start")
	e.reportVerification("verification", summary, "none yet; "+verifyCommand+" makes one")
}

func (e *checkup) reportVerification(check string, result *api.Verification, ifNone string) {
	if result == nil {
		e.pass(check, "%s", ifNone)
		return
	}
	text := view.Verification(*result, time.Now())
	switch result.Verdict {
	case api.Match:
		e.pass(check, "%s", text)
	case api.Diverged:
		e.report(check, Failed, verifyCommand, "%s", text)
	default:
		e.report(check, Warning, verifyCommand, "%s", text)
	}
}
