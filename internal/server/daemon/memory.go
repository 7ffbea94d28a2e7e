package daemon

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/pause"
)

func (d *Daemon) tendMemory(context.Context) error {
	d.inBackground(d.releaseWhenIdle)
	return nil
}

// quietSpell is longer than JetStream keeps a block in memory.
const quietSpell = 12 * time.Second

// releaseWhenIdle hands memory back to the system twice after the node's last work. An idle Go
// program collects only every two minutes, and pooled buffers outlive one collection.
func (d *Daemon) releaseWhenIdle(ctx context.Context) {
	var position, archived uint64
	var verified time.Time
	for spells := 0; pause.For(ctx, quietSpell); spells++ {
		if now := d.node.Position(); now != position {
			position, spells = now, 0
		}
		if now := d.stream.Base().Position; now != archived {
			archived, spells = now, 0
		}
		if last := d.config.Home.Verification(); last != nil && !last.At.Equal(verified) {
			verified, spells = last.At, 0
		}
		if spells == 1 || spells == 2 {
			debug.FreeOSMemory()
		}
	}
}
