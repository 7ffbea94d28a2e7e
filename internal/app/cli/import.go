package cli

import (
	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/history/restore"
	"github.com/lineage-node/lineage-node/migrations"
)

func (a *app) importCommand() *cobra.Command {
	var forCluster bool
	command := &cobra.Command{
		Use: "import FILE", GroupID: groupJournal, Args: cobra.ExactArgs(1),
		Short: "Restore an export into an empty home",
		Long: `Verifies an export and, if it matches, makes it the journal of LINEAGE_HOME and says what was compared.
One that diverges or is unverifiable is refused. A failure leaves nothing behind.

To bring up a new cluster, import with --cluster into the home of one of its nodes before any has started.
The other two copy the journal from it.`,
		Example: `  LINEAGE_HOME=./restored lineage-node import backup.jsonl.gz
  LINEAGE_HOME=/data lineage-node import --cluster backup.jsonl.gz`,
		RunE: func(command *cobra.Command, args []string) error {
			dir, err := home.FromEnv()
			if err != nil {
				return err
			}
			from, done, err := a.openExport(args[0])
			if err != nil {
				return err
			}
			defer done()
			bar := a.progress("importing", "record", from.Outline().Expected)
			restoreInto := restore.Import
			if forCluster {
				restoreInto = restore.ImportForCluster
			}
			report, err := restoreInto(command.Context(), dir, from, migrations.Rules(), bar.at)
			bar.clear()
			return a.printUnless(err, report, func() {
				a.printf("%s imported into %s\n%s", words.Count(report.Records, "record"), dir, report.Comparison())
			})
		},
	}
	command.Flags().BoolVar(&forCluster, "cluster", false, "make it the home of a new cluster's node")
	return command
}
