package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
)

const (
	// drainTime is three times what a running node takes to notice the spool.
	drainTime = 3 * time.Second
	// warnFor is how long a rejected hook or a plugin's failure is worth a warning.
	warnFor = 24 * time.Hour

	// Below these amounts of free space the journal is soon, or already, unable to grow.
	lowSpaceBytes, noSpaceBytes = 1 << 30, 64 << 20
)

func (c *checkup) checkSpool(ctx context.Context) {
	const check = "spool"
	waiting, fix := spool.Spool(c.home.Spool()), "lineage-node serve"
	if c.status != nil && !c.remote {
		pause.Until(ctx, drainTime, func() bool { return waiting.Bytes() == 0 })
		fix = restart
	}
	switch size := waiting.Bytes(); {
	case size > 0 && c.remote:
		c.report(check, Warning, "run any agent: its next hook sends them", "%s of hooks wait for the node", words.Size(uint64(size)))
	case size > 0:
		c.report(check, Failed, fix, "%s of hooks wait for the node", words.Size(uint64(size)))
	case waiting.Dropped() > 0:
		c.report(check, Warning, "rm "+setup.Quote(filepath.Join(string(waiting), "dropped")),
			"it is empty, but it or its disk was once full and dropped %s", words.Count(waiting.Dropped(), "hook"))
	default:
		c.pass(check, "no hook waits")
	}
}

func (c *checkup) checkRejections() {
	const check = "rejected hooks"
	if c.status == nil {
		return
	}
	hooks := c.status.Hooks
	last := fmt.Sprintf("%s, the last %s: %s", words.Number(hooks.Rejected), words.Relative(hooks.LastRejectedAt, time.Now()), hooks.LastRejection)
	switch {
	case hooks.Rejected == 0:
		c.pass(check, "none")
	case time.Since(hooks.LastRejectedAt) < warnFor:
		c.report(check, Warning, "lineage-node journal --type rejected", "%s", last)
	default:
		c.pass(check, "%s", last)
	}
}

func (c *checkup) checkSpace() {
	const check = "free space"
	folder := string(c.home)
	free, err := files.FreeBytes(folder)
	for errors.Is(err, fs.ErrNotExist) && folder != filepath.Dir(folder) { // before the first hook
		folder = filepath.Dir(folder)
		free, err = files.FreeBytes(folder)
	}
	fix := "free some on the disk of " + folder + ", or set LINEAGE_HOME to another"
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		c.pass(check, "unknown on this system")
	case err != nil:
		c.report(check, Failed, "set LINEAGE_HOME to a folder of yours", "%s: %v", folder, err)
	case free < noSpaceBytes:
		c.report(check, Failed, fix, "only %s", words.Size(free))
	case free < lowSpaceBytes:
		c.report(check, Warning, fix, "only %s", words.Size(free))
	default:
		c.pass(check, "%s for %s", words.Size(free), c.home)
	}
}
