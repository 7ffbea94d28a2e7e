package cli

import (
	"context"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/migrations"
)

func (a *app) verifyCommand() *cobra.Command {
	var cluster bool
	options := verify.Options{Rules: migrations.Rules(), Plugins: a.extensions.Plugins}
	command := &cobra.Command{
		Use: "verify [FILE]", GroupID: groupJournal, Args: cobra.MaximumNArgs(1),
		Short: "Check that every record still means what it meant when it was written",
		Long: `Folds the journal again with this program's rules, and compares the hash chain, every outcome, each
choice of notices, the states of the mounted plugins and the head with what was written down at the
time. It reads the running node, else the stopped home, or an export. The exit code is 0 for a match,
1 for a divergence, 3 if it could not be verified, as when evidence is missing that no crash explains.`,
		Example: `  lineage-node verify
  lineage-node verify --strict --coverage backup.jsonl.gz
  go run ./cmd/lineage-node verify production.jsonl.gz   # try a reducer change on a real journal`,
	}
	command.Flags().BoolVar(&cluster, "cluster", false, "compare the live state of a cluster's nodes instead")
	command.Flags().BoolVar(&options.Strict, "strict", false, "allow no gap: every record, the head and every mounted plugin must be compared")
	command.Flags().BoolVar(&options.Coverage, "coverage", false, "list every named rule, with the number of records that took it")
	command.MarkFlagsMutuallyExclusive("cluster", "strict")
	command.MarkFlagsMutuallyExclusive("cluster", "coverage")
	command.RunE = func(command *cobra.Command, args []string) error {
		if cluster && len(args) > 0 {
			return a.usage("--cluster compares running nodes, and takes no file")
		} else if cluster {
			return onNode(a.compareNodes)(command, args)
		}
		report := a.verify(command.Context(), args, options)
		a.print(report, func() { a.printf("%s", report) })
		return exitCode(report.Verdict.ExitCode())
	}
	return command
}

// collectorRoom is never touched, and so takes no memory itself. A replay makes much garbage beside
// a small state, and with this much more heap it is collected far less often.
const collectorRoom = 128 << 20

func (a *app) verify(ctx context.Context, args []string, options verify.Options) verify.Report {
	defer runtime.KeepAlive(make([]byte, collectorRoom))
	if dir, local := localHome(); local && len(args) == 0 {
		return a.verifyHome(ctx, dir, options)
	}
	from, done, err := a.openJournal(ctx, args, true)
	if err != nil {
		return verify.Unreadable(strings.Join(args, ""), err)
	}
	defer done()
	bar := a.progress("verifying", "record", from.Outline().Expected)
	defer bar.clear()
	options.Each = bar.atRecord
	report, _ := verify.Run(ctx, from, options)
	return report
}
