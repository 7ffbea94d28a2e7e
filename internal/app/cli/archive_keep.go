package cli

import (
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/render/view"
)

// What is deleted is gone, so a limit below these is taken for a slip, such as 6m for six months.
const (
	minKeptTime  = 24 * time.Hour
	minKeptBytes = 1_000_000
)

// keepFlags are those of the archive command that choose how much history is kept.
type keepFlags struct {
	*pflag.FlagSet
	age, size string
	all       bool
}

func addKeepFlags(command *cobra.Command) *keepFlags {
	k := &keepFlags{FlagSet: command.Flags()}
	k.StringVar(&k.age, "keep-for", "", "from now on, delete the segments that are older than this `age`, such as 90d")
	k.StringVar(&k.size, "keep-size", "", "from now on, delete the oldest segments while the archive is larger than this `size`, such as 2GB")
	k.BoolVar(&k.all, "keep-all", false, "from now on, delete nothing, as is the default")
	command.MarkFlagsMutuallyExclusive("until", "keep-all", "keep-for")
	command.MarkFlagsMutuallyExclusive("until", "keep-all", "keep-size")
	return k
}

func (k *keepFlags) given() bool {
	return k.all || slices.ContainsFunc([]string{"keep-for", "keep-size"}, k.Changed)
}

// applyTo leaves alone a limit that no flag names.
func (k *keepFlags) applyTo(keep home.Retention) (home.Retention, error) {
	if k.all {
		return home.Retention{}, nil
	}
	if k.Changed("keep-for") {
		age, err := words.ParseDuration(k.age)
		if err != nil || age < minKeptTime {
			return keep, api.Errorf(api.InvalidInput, "--keep-for must be a day or more, such as 90d or 26w")
		}
		keep.Days = int(math.Ceil(age.Hours() / 24))
	}
	if k.Changed("keep-size") {
		bytes, err := words.ParseSize(k.size)
		if err != nil || bytes < minKeptBytes {
			return keep, api.Errorf(api.InvalidInput, "--keep-size must be 1MB or more, such as 500MB or 2GiB")
		}
		keep.Bytes = bytes
	}
	return keep, nil
}

func (a *app) setRetention(flags *keepFlags) error {
	dir, err := ownHome("archive")
	if err != nil {
		return err
	}
	if store.ReadOnly(dir) {
		return store.ErrReadOnly(dir)
	}
	keep, err := flags.applyTo(dir.Retention())
	if err != nil {
		return err
	}
	if err := dir.Create(); err != nil {
		return err
	}
	if err := dir.SetRetention(keep); err != nil {
		return err
	}
	disk := archive.Measure(dir)
	a.print(disk, func() { a.printf("From now on, %s. The home has %s.\n", view.Kept(*disk), view.Disk(*disk)) })
	return nil
}
