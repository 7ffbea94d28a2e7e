package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/app/doctor"
	"github.com/lineage-node/lineage-node/internal/app/process"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", GroupID: groupRun, Args: cobra.NoArgs,
		Short:   "Say whether the node is ready, and what it has folded",
		Example: `  lineage-node status --json | jq .hooks`,
		RunE: func(command *cobra.Command, _ []string) error {
			status, err := askStatus(command.Context())
			switch {
			case err != nil && a.json:
				a.printJSON(struct {
					Ready bool `json:"ready"`
					api.Failure
				}{false, api.FailureOf(err)})
			case err != nil:
				return err
			default:
				a.print(struct {
					api.Status
					Error *api.Error `json:"error,omitempty"`
				}{status, status.Problem}, func() { a.printStatus(status) })
			}
			if !status.Ready {
				return exitCode(1)
			}
			return nil
		},
	}
}

func askStatus(ctx context.Context) (status api.Status, err error) {
	if dir, local := localHome(); local {
		process.AwaitEndpoint(ctx, dir)
	}
	damage := knownDamage()
	err = process.WithNode(ctx, 5*time.Second, func(ctx context.Context, node *client.Client) (err error) {
		damage = nil // a node is running after all
		status, err = node.Status(ctx)
		return err
	})
	return status, cmp.Or(damage, err)
}

// knownDamage is why no node can run in the local home, if its journal was found corrupt.
func knownDamage() error {
	dir, local := localHome()
	if last := dir.Verification(); local && last != nil && last.Position > 0 && last.Cause == api.AlteredJournal {
		return fmt.Errorf("no node is running, and %w", journal.Corruption(last.Position, last.Detail, inCluster(dir)))
	}
	return nil
}

func describeCheck(v *api.Verification, ifNone string, now time.Time) string {
	switch {
	case v == nil:
		return ifNone
	case v.Verdict != api.Match:
		return view.Verification(*v, now) + "; see lineage-node verify"
	}
	return view.Verification(*v, now)
}

// otherVerification is a result that neither check gave: of the verify command, of an earlier
// build, or on a file beside the journal.
func otherVerification(s api.Status) *api.Verification {
	for _, check := range []*api.Verification{s.Checks.Chain, s.Checks.Rules} {
		if s.Verification == nil || check != nil && check.At.Equal(s.Verification.At) {
			return nil
		}
	}
	return s.Verification
}

func (a *app) printStatus(s api.Status) {
	now := time.Now()
	if s.Ready {
		a.printf("%s, up for %s\n", a.paint(green, "ready"), words.Span(now.Sub(s.StartedAt)))
	} else {
		a.printf("%s: %s\n", a.paint(red, "not ready"), safeLines(s.Problem.Message))
	}
	a.table(func(row func(...string)) {
		row("  position", words.Number(s.Position))
		row("  versions", fmt.Sprintf("lineage %d, notices %d", s.Versions.Lineage, s.Versions.Notices))
		row("  head", words.Count(s.Agents, "agent")+", "+words.Count(s.Notices, "notice"))
		row("  hooks", fmt.Sprintf("%s folded, %s duplicate, %s rejected",
			words.Number(s.Hooks.Folded), words.Number(s.Hooks.Duplicate), words.Number(s.Hooks.Rejected)))
		if s.Disk != nil {
			row("  size", view.Disk(*s.Disk)+"; "+view.Kept(*s.Disk))
		}
		if s.Disk != nil && s.Disk.Problem != "" {
			row("  growing", s.Disk.Problem)
		}
		row("  chain", describeCheck(s.Checks.Chain, "not checked yet", now))
		row("  rules", describeCheck(s.Checks.Rules, "not checked yet under this build", now))
		if other := otherVerification(s); other != nil {
			row("  verified", describeCheck(other, "", now))
		}
		if s.Hooks.LastRejection != "" {
			row("  last rejected", words.Relative(s.Hooks.LastRejectedAt, now)+": "+s.Hooks.LastRejection)
		}
		for _, h := range s.Hosts {
			if !h.LastHeardAt.IsZero() {
				row("  "+h.Name, "last heard "+words.Relative(h.LastHeardAt, now))
			}
		}
		if s.Hooks.Dropped > 0 {
			row("  dropped", words.Count(s.Hooks.Dropped, "hook")+" found the spool or its disk full")
		}
		for _, p := range s.Plugins {
			if p.Failures > 0 {
				row("  plugin "+p.Name, words.Count(p.Failures, "failure")+", the last "+words.Relative(p.LastFailedAt, now)+": "+p.LastFailure)
			}
		}
		if _, local := localHome(); local && doctor.OtherBuild(s) != "" {
			row("  release", doctor.OtherBuild(s)+"; after lineage-node stop, the next hook starts this one")
		}
	})
}
