package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/workers"
)

const (
	// A plugin that overruns this many deadlines in a row is left out for a while, so that it
	// neither slows every hook nor piles up goroutines.
	maxOverruns = 3
	suspension  = 30 * time.Second
)

var errOverrun = fmt.Errorf("a route overran its deadline of %v", api.RouteDeadline)

// mounted is a plugin in this node, with its record of failures.
type mounted struct {
	*plugin.Mount
	backend backend

	mu             sync.Mutex
	health         api.PluginHealth
	overruns       int
	suspendedUntil time.Time
}

// Mount adds a plugin, and returns its background work. It must come before the first hook.
func (n *Node) Mount(p plugin.Plugin, machine string) (background func(context.Context), err error) {
	if slices.ContainsFunc(n.plugins, func(m *mounted) bool { return m.Plugin.Name == p.Name }) {
		return nil, fmt.Errorf("two plugins are named %q", p.Name)
	}
	m := &mounted{backend: backend{n, Client{Actor: "plugin:" + p.Name, Machine: machine}}, health: api.PluginHealth{Name: p.Name}}
	if m.Mount, err = plugin.NewMount(p, m.backend, machine); err != nil {
		return nil, err
	}
	n.plugins = append(n.plugins, m)
	return func(ctx context.Context) {
		if err := m.RunBackground(ctx, func() time.Time { return n.engine.Now().UTC() }); err != nil {
			n.report(m, err)
		}
	}, nil
}

// runRoutes returns the records that the plugins want written. It comes back by the deadline
// whatever a route does, and drops the writes of one that failed.
func (n *Node) runRoutes(ctx context.Context, h *events.Hook, lineage api.Observed[api.Lineage]) (records []events.Body) {
	type run struct {
		*mounted
		writes *deferring
		done   chan error
	}
	var runs []run
	for _, m := range n.plugins {
		if m.Handles(h) && !m.suspended() {
			runs = append(runs, run{m, &deferring{backend: m.backend}, make(chan error, 1)})
		}
	}
	if len(runs) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, api.RouteDeadline)
	defer cancel()
	for _, r := range runs {
		workers.Go(func() {
			opening := plugin.Opening{Deferred: r.writes}
			opening.Surface, opening.StartedAt, opening.Lineage = plugin.SurfaceEvent, n.engine.Now().UTC(), lineage
			r.done <- r.Route(ctx, opening, h)
		})
	}
	for _, r := range runs {
		err := await(ctx, r.done)
		if n.report(r.mounted, err); err == nil {
			r.writes.mu.Lock()
			records = append(records, r.writes.records...)
			r.writes.mu.Unlock()
		}
	}
	return records
}

func await(ctx context.Context, done <-chan error) (err error) {
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done: // it finished while another plugin used up the time
		default:
			return errOverrun
		}
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		return errOverrun
	}
	return err
}

func (m *mounted) suspended() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.overruns >= maxOverruns && time.Now().Before(m.suspendedUntil)
}

func (n *Node) report(m *mounted, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.overruns++; !errors.Is(err, errOverrun) {
		m.overruns = 0
	}
	if err == nil {
		return
	}
	if err.Error() != m.health.LastFailure {
		n.config.Log.Warn("a plugin failed", "plugin", m.health.Name, "error", err)
	}
	m.health.Failures++
	m.health.LastFailure, m.health.LastFailedAt = err.Error(), n.engine.Now().UTC()
	m.suspendedUntil = time.Now().Add(suspension)
}

func (n *Node) pluginHealth() (health []api.PluginHealth) {
	for _, m := range n.plugins {
		m.mu.Lock()
		health = append(health, m.health)
		m.mu.Unlock()
	}
	return health
}
