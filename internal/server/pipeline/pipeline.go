// Package pipeline is a hook's way through a node. [Hook.Run] names its stages: record, route,
// decide, commit, answer. A hook from a spool or a capture has no host waiting, so an [Ingester]
// takes it through the first stage only.
package pipeline

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/pluginhost"
	"github.com/lineage-node/lineage-node/internal/server/repositories"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// Pipeline takes live hooks.
type Pipeline struct {
	Engine       *engine.Engine
	Place        Place
	Plugins      *pluginhost.Host
	Repositories *repositories.Matcher
	Policy       access.Policy
	Spool        spool.Spool
	Log          *slog.Logger

	disk hosts.RecentDisk
	// answering holds a channel for each event id whose hook is being answered.
	answering sync.Map
	handovers handovers
	// unawaited is the last hook whose sender has not waited for it to be folded.
	unawaited atomic.Pointer[engine.Submission]
}

// Reduce does for a raw payload what the forwarder does for its host. The node reads host files
// and git's only for a client on its own machine.
func (p *Pipeline) Reduce(client lookup.Client, host, eventID string, payload []byte) wire.Delivery {
	arrival := hosts.Arrival{ID: eventID, Host: host, Machine: client.Machine, ObservedAt: p.Engine.Now(), Disk: new(hosts.RecordedDisk)}
	if client.Local {
		arrival.Disk = &p.disk
	}
	return hosts.Reduce(payload, arrival)
}

// Sender says what becomes of a hook's answer.
type Sender struct {
	// Listens is set if someone waits for the answer. Otherwise no notice is spent on it.
	Listens bool
	// Confirms makes the notices of the answer count only once it is confirmed.
	Confirms bool
}

// Receive queues a hook for the journal. Hooks received one after another are journaled in that
// order. The caller must then call [Hook.Run].
func (p *Pipeline) Receive(d wire.Delivery, sender Sender) *Hook {
	d = sanitize(p.Engine, d, p.Place.sees)
	p.Repositories.Correct(d.Hook)
	p.fillGaps(d.Hook)
	h := &Hook{pipeline: p, sender: sender, event: d.Hook, rejected: d.Rejected, done: make(chan struct{})}
	if h.event != nil && sender.Listens {
		p.proposeHold(h.event)
	}
	if h.event != nil {
		earlier, _ := p.answering.Swap(h.event.ID, h.done)
		h.earlier, _ = earlier.(chan struct{})
	}
	h.submission = p.Engine.Submit(p.Engine.Now(), d.Body())
	if h.event != nil && !sender.Listens {
		p.unawaited.Store(h.submission)
	}
	return h
}
