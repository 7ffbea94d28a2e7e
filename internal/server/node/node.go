// Package node joins the parts that answer requests, around one engine. It knows no transport.
package node

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/release"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/courier"
	"github.com/lineage-node/lineage-node/internal/server/ledger"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/naming"
	"github.com/lineage-node/lineage-node/internal/server/overview"
	"github.com/lineage-node/lineage-node/internal/server/pipeline"
	"github.com/lineage-node/lineage-node/internal/server/pluginhost"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/internal/server/repositories"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/projections"
)

// Config is what a node needs besides its engine.
type Config struct {
	Home  home.Home
	Place pipeline.Place
	// Plugins count towards the build. The caller mounts them.
	Plugins []plugin.Plugin
	Policy  access.Policy
	Log     *slog.Logger
}

// Node holds one part for each job, and itself only says how it is.
type Node struct {
	Hooks        *pipeline.Pipeline
	Ingester     *pipeline.Ingester
	Ledger       *ledger.Requests
	Courier      *courier.Courier
	Repositories *repositories.Matcher
	Names        *naming.Requests
	Agents       *query.Agents
	Watcher      *query.Watcher
	Overview     *overview.Overview
	Export       *query.Export
	Checks       *query.Checks
	Plugins      *pluginhost.Host
	PluginStates *pluginhost.States

	// DiskProblem is told why the home cannot be kept small.
	DiskProblem atomic.Pointer[string]

	engine    *engine.Engine
	hosts     *hostWatch
	startedAt time.Time
}

// New returns the node of an engine.
func New(e *engine.Engine, c Config) *Node {
	n := &Node{engine: e, hosts: watchHosts(e), startedAt: e.Now().UTC(), Checks: &query.Checks{Home: c.Home, Plugins: c.Plugins}}
	reader := &query.Reader{Engine: e, History: engine.NewHistory(e), Checks: n.Checks}
	feed, pages := query.NewFeed(e), new(query.Pages)
	n.Agents = &query.Agents{Reader: reader, Pages: pages}
	n.Watcher = &query.Watcher{Reader: reader, Feed: feed, Policy: c.Policy}
	n.Overview = overview.New(reader, c.Policy, lookup.Client{Actor: lookup.LocalActor, Machine: c.Place.Machine, Local: true, Via: api.ViaDashboard})
	n.Export = &query.Export{Engine: e, History: reader.History, Checks: n.Checks, Pages: pages, Log: c.Log}
	n.Ledger = &ledger.Requests{Reader: reader, Feed: feed, Pages: pages, Policy: c.Policy, Store: ledger.Journal{Engine: e}}
	n.Courier = courier.New(e, feed, c.Home, c.Place.Machine, c.Log)
	n.Repositories = repositories.New(e, c.Place.Machine)
	n.Names = &naming.Requests{Reader: reader, Store: ledger.Journal{Engine: e}}
	n.PluginStates = &pluginhost.States{Engine: e, Reader: reader, Pages: pages}
	n.Plugins = &pluginhost.Host{Engine: e, Agents: n.Agents, Ledger: n.Ledger, States: n.PluginStates, Repositories: n.Repositories, Log: c.Log}
	n.Hooks = &pipeline.Pipeline{
		Engine: e, Place: c.Place, Plugins: n.Plugins, Repositories: n.Repositories,
		Policy: c.Policy, Spool: spool.Spool(c.Home.Spool()), Log: c.Log,
	}
	n.Ingester = &pipeline.Ingester{Engine: e, Home: c.Home, Place: c.Place, Repositories: n.Repositories, Log: c.Log}
	return n
}

// Status describes the node. It is ready if it is up to date and takes writes.
func (n *Node) Status(ctx context.Context, _ lookup.Client, _ struct{}) (api.Status, error) {
	status := api.Status{Ready: true, Release: release.Version(), StartedAt: n.startedAt, Plugins: n.Plugins.Health()}
	if err := cmp.Or(n.engine.Sync(ctx), n.engine.Outage()); err != nil {
		status.Ready, status.Problem = false, api.FailureOf(err).Error
	}
	n.engine.View(func(f *projections.Fold) {
		counts := f.Tree().Counts()
		status.Position, status.Journal, status.Versions = f.Position, f.Journal, api.Versions(f.Versions())
		status.Agents, status.Notices = f.Tree().Len(), f.Ledger().Len()
		status.Hooks = api.Hooks{
			Folded: counts.Folded, Duplicate: counts.Duplicate, Rejected: counts.Rejected,
			LastRejection: counts.LastRejection, LastRejectedAt: counts.LastRejectedAt.UTC(),
		}
	})
	status.Hosts = n.hosts.health()
	status.Hooks.Dropped = n.Hooks.Spool.Dropped()
	status.Verification, status.Checks = n.Checks.Results()
	status.Disk = archive.Measure(n.Checks.Home)
	if problem := n.DiskProblem.Load(); problem != nil {
		status.Disk.Problem = *problem
	}
	return status, nil
}

// Cluster compares the state of all nodes.
func (n *Node) Cluster(ctx context.Context, _ lookup.Client, _ struct{}) (api.Cluster, error) {
	return n.engine.CompareNodes(ctx)
}

// Position is that of the last record folded.
func (n *Node) Position() (position uint64) {
	n.engine.View(func(f *projections.Fold) { position = f.Position })
	return position
}
