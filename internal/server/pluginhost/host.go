// Package pluginhost runs the plugins that are mounted in a node, and keeps every plugin's state.
package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/spare"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/ledger"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/internal/server/redact"
	"github.com/lineage-node/lineage-node/internal/server/repositories"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
)

// Host runs the mounted plugins.
type Host struct {
	Engine       *engine.Engine
	Agents       *query.Agents
	Ledger       *ledger.Requests
	States       *States
	Repositories *repositories.Matcher
	Log          *slog.Logger
	plugins      []*mounted
}

// mounted is a plugin in this node.
type mounted struct {
	*plugin.Mount
	backend backend
}

// Mount adds a plugin, and returns its background work. It must come before the first hook.
func (h *Host) Mount(p plugin.Plugin, machine string) (background func(context.Context), err error) {
	if slices.ContainsFunc(h.plugins, func(m *mounted) bool { return m.Plugin.Name == p.Name }) {
		return nil, fmt.Errorf("two plugins are named %q", p.Name)
	}
	m := &mounted{backend: backend{
		agents: h.Agents, ledger: *h.Ledger, states: h.States, repositories: h.Repositories,
		client: lookup.Client{Actor: "plugin:" + p.Name, Machine: machine},
		health: &health{log: h.Log, now: h.Engine.Now, report: api.PluginHealth{Name: p.Name}},
	}}
	m.Mount, err = plugin.NewMount(p, &m.backend, machine)
	if err != nil {
		return nil, err
	}
	h.plugins = append(h.plugins, m)
	return func(ctx context.Context) {
		if err := m.RunBackground(ctx, func() time.Time { return h.Engine.Now().UTC() }); err != nil {
			m.backend.health.failed(err)
		}
	}, nil
}

// Health gives each plugin's failures.
func (h *Host) Health() (reports []api.PluginHealth) {
	for _, m := range h.plugins {
		m.backend.health.mu.Lock()
		reports = append(reports, m.backend.health.report)
		m.backend.health.mu.Unlock()
	}
	return reports
}

// Writes is what the routes of one hook want stored.
type Writes struct {
	Records []events.Body
	// Denies is set if a guard's refusal is among them.
	Denies bool
	// writers has the plugin of each record.
	writers []*health
}

// Route runs the routes that want a hook, and the guards if its call can be denied. It comes back by
// the deadline whatever they do, and drops the writes of a plugin that failed.
func (h *Host) Route(ctx context.Context, hook *events.Hook, lineage api.Observed[api.Lineage], deniable bool) (writes Writes) {
	type run struct {
		*mounted
		held *heldWrites
		done chan error
	}
	var runs []run
	for _, m := range h.plugins {
		wanted := m.Handles(hook) || deniable && m.Plugin.Guard != nil
		if wanted && !m.backend.health.suspended() {
			runs = append(runs, run{m, holdWrites(m.backend), make(chan error, 1)})
		}
	}
	if len(runs) == 0 {
		return writes
	}
	ctx, cancel := context.WithTimeout(ctx, api.RouteDeadline)
	defer cancel()
	for _, r := range runs {
		r.held.room = maxHeldBytes / len(runs)
		spare.Go(func() {
			opening := plugin.Opening{Deferred: r.held}
			opening.Surface, opening.StartedAt, opening.Lineage = plugin.SurfaceEvent, h.Engine.Now().UTC(), lineage
			if deniable {
				r.done <- r.guard(ctx, opening, hook, r.held)
			} else {
				r.done <- r.Route(ctx, opening, hook)
			}
		})
	}
	for _, r := range runs {
		err := await(ctx, r.done)
		r.backend.health.ran(err)
		if err != nil {
			continue
		}
		for _, body := range r.held.all() {
			if _, denies := body.(*events.Denied); denies {
				writes.Denies = true
			}
			writes.Records = append(writes.Records, body)
			writes.writers = append(writes.writers, r.backend.health)
		}
	}
	return writes
}

// maxReasonChars keeps a refusal well within an answer.
const maxReasonChars = 2000

// guard holds a refusal back with the plugin's other writes.
func (m *mounted) guard(ctx context.Context, opening plugin.Opening, hook *events.Hook, held *heldWrites) error {
	reason, err := m.Guard(ctx, opening, hook)
	if err != nil || reason == "" {
		return err
	}
	reason, _ = redact.Text(strings.ToValidUTF8(reason, "?"))
	denied := &events.Denied{Conversation: hook.Conversation, Call: CallOf(hook), Plugin: m.Plugin.Name, Reason: fmt.Sprintf("%.*s", maxReasonChars, reason)}
	held.mu.Lock()
	defer held.mu.Unlock()
	return held.hold(denied)
}

// CallOf gives the id under which the refusal of a hook's call is kept.
func CallOf(hook *events.Hook) string {
	if hook.Call == nil || hook.Call.ID == "" {
		return hook.ID
	}
	return hook.Call.ID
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

// Await waits for a submission that begins with the writes, and counts against its plugin each one
// that was lost or refused. Its route has returned, so nobody else can be told.
func (w Writes) Await(ctx context.Context, submission *engine.Submission) error {
	applied, err := submission.Wait(ctx)
	for i, writer := range w.writers {
		if err != nil {
			writer.failed(fmt.Errorf("a write may be lost: %w", err))
		} else if refusal := view.Refusal(applied[i].Outcome); refusal != nil && !isBaseline(w.Records[i]) {
			writer.failed(fmt.Errorf("a write was refused: %w", refusal))
		}
	}
	return err
}

// isBaseline reports whether a record only restates a plugin's state, so that losing a race loses nothing.
func isBaseline(body events.Body) bool {
	write, isState := body.(*events.Plugin)
	return isState && write.Kind == events.PluginBaseline
}
