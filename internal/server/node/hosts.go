package node

import (
	"slices"
	"sync"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/reducer"
)

// hostWatch keeps how each host's hooks have fared. It lies beside the state, so it is no evidence.
type hostWatch struct {
	mu sync.Mutex
	// all has one entry for each descriptor, so that a made-up name cannot grow it.
	all []api.HostHealth
}

func watchHosts(e *engine.Engine) *hostWatch {
	w := new(hostWatch)
	for _, name := range hosts.Names() {
		w.all = append(w.all, api.HostHealth{Name: name})
	}
	e.Observe(w.observe)
	e.View(func(f *projections.Fold) {
		for _, agent := range f.Tree().Prefixed("") {
			w.hear(agent)
		}
	})
	return w
}

func (w *hostWatch) observe(f *projections.Fold, a *reducer.Applied) {
	switch body := a.Body.(type) {
	case *events.Hook:
		// One that makes no agent, as doctor's own, does not show that a host runs its hooks.
		if agent, known := f.Tree().Agent(body.Conversation); known {
			w.hear(agent)
		}
	case *events.Rejected:
		if a.Outcome.Status != lineage.Duplicate {
			w.update(body.Host, func(h *api.HostHealth) {
				h.Rejected++
				h.LastRejection, h.LastRejectedAt = body.Reason, a.At.UTC()
			})
		}
	}
}

func (w *hostWatch) hear(agent lineage.Agent) {
	w.update(agent.Host, func(h *api.HostHealth) {
		if seen := agent.LastSeenAt.UTC(); agent.Spoke && seen.After(h.LastHeardAt) {
			h.LastHeardAt = seen
		}
	})
}

func (w *hostWatch) update(host string, change func(*api.HostHealth)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.IndexFunc(w.all, func(h api.HostHealth) bool { return h.Name == host }); i >= 0 {
		change(&w.all[i])
	}
}

// health leaves out the hosts of which there is nothing to say.
func (w *hostWatch) health() []api.HostHealth {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.all), func(h api.HostHealth) bool { return h.LastHeardAt.IsZero() && h.Rejected == 0 })
}
