package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/migrations"
)

func (a *app) archiveCommand() *cobra.Command {
	var until uint64
	command := &cobra.Command{
		Use: "archive", GroupID: groupJournal, Args: cobra.NoArgs,
		Short: "Archive the journal now, or choose how much history to keep",
		Long: `A node archives by itself: it verifies the records in its store, and moves them into compressed
segments in the folder archive in the home. This does the same at once, on a running or stopped node.

With a --keep flag it only stores a limit, and the node deletes the oldest segments from then on. The
present state stays whole; verify, export and --at begin where the segments do.`,
		Example: `  lineage-node archive
  lineage-node archive --keep-for 90d --keep-size 2GB
  lineage-node archive --keep-all`,
	}
	command.Flags().Uint64Var(&until, "until", 0, "leave the records after this `position` in the store")
	keep := addKeepFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if keep.given() {
			return a.setRetention(keep)
		}
		if !command.Flags().Changed("until") {
			until = math.MaxUint64
		} else if until == 0 {
			return a.usage("--until must be at least 1")
		}
		ctx := command.Context()
		dir, err := ownHome("archive")
		if err != nil {
			return err
		}
		from, stopped, done, err := openStored(ctx, true)
		if err != nil {
			return err
		}
		defer done()
		bar := a.progress("archiving", "record", from.Outline().Expected)
		result, err := archive.Run(ctx, dir, from, migrations.Rules(), until, bar.at)
		bar.clear()
		if err == nil && stopped != nil {
			err = stopped.Trim(ctx) // a running node does this itself
		}
		return a.printUnless(err, result, func() { a.printArchived(result, dir.Archive()) })
	}
	return command
}

func (a *app) printArchived(r archive.Result, folder string) {
	if r.Records == 0 {
		a.printf("Nothing to archive.\n")
		return
	}
	a.printf("Positions %d to %d verified and moved into %s of %s KiB in %s\n",
		r.From, r.To, words.Count(len(r.Segments), "segment"), words.Number((r.Bytes+1023)>>10), folder)
}
