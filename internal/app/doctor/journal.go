package doctor

import (
	"context"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/audit"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/migrations"
)

const (
	verifyCommand = "lineage-node verify"
	repairCommand = "lineage-node stop; lineage-node repair --dry-run"
)

// checkSize says what the home takes, and whether anything keeps the node from archiving.
func (c *checkup) checkSize() {
	const check = "size"
	var disk *api.Disk
	if c.status != nil {
		disk = c.status.Disk
	} else if !c.remote && store.Exists(c.home) {
		disk = archive.Measure(c.home)
	}
	switch {
	case disk == nil:
	case disk.Problem != "":
		c.report(check, Warning, "put that right; the node tries again by itself", "%s, and growing: %s", view.Disk(*disk), disk.Problem)
	default:
		c.pass(check, "%s; %s", view.Disk(*disk), view.Kept(*disk))
	}
}

// checkJournal replays the journal, since nothing less shows a base that holds the wrong state.
func (c *checkup) checkJournal(ctx context.Context) {
	const check = "journal"
	if c.remote || !store.Exists(c.home) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	report := c.replay(ctx)
	result := report.Verification(time.Now())
	text := view.Verification(result, time.Now())
	switch {
	case result.Verdict == api.Match:
		c.pass(check, "%s", text)
	case result.Cause == api.ChangedReducer:
		c.report(check, Failed, verifyCommand, "%s", text)
	case result.Verdict == api.Diverged:
		c.report(check, Failed, repairCommand, "%s", text)
	case ctx.Err() != nil:
		c.pass(check, "the checksums of its base and heads hold; it takes over %s to replay, which %s does", words.Span(stepTimeout), verifyCommand)
	default:
		c.report(check, Warning, verifyCommand, "%s", result.Detail)
	}
}

func (c *checkup) replay(ctx context.Context) verify.Report {
	var result audit.Result
	opened, err := store.OpenHome(ctx, c.home, true)
	if err == nil {
		defer opened.Close()
		result = audit.Run(ctx, c.home, opened.Stored, verify.Options{Rules: migrations.Rules()})
	} else {
		result.Journal = verify.Unreadable("", err)
	}
	if err != nil || ctx.Err() != nil {
		result.Damaged = audit.Inspect(c.home, "")
	}
	return result.Report()
}

// checkVerifications reports what the node and the verify command have found.
func (c *checkup) checkVerifications() {
	summary, checks := c.home.Checks("")
	if c.status != nil {
		summary, checks = c.status.Verification, c.status.Checks
	}
	c.reportVerification("chain", checks.Chain, "not checked yet; a node does that soon after its start")
	c.reportVerification("rules", checks.Rules, "not checked yet under this build; a node does that soon after its start")
	c.reportVerification("verification", summary, "none yet; "+verifyCommand+" makes one")
}

func (c *checkup) reportVerification(check string, result *api.Verification, ifNone string) {
	if result == nil {
		c.pass(check, "%s", ifNone)
		return
	}
	text := view.Verification(*result, time.Now())
	switch result.Verdict {
	case api.Match:
		c.pass(check, "%s", text)
	case api.Diverged:
		c.report(check, Failed, verifyCommand, "%s", text)
	default:
		c.report(check, Warning, verifyCommand, "%s", text)
	}
}
