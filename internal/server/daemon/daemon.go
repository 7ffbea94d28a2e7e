// Package daemon assembles a running node from its parts, and takes it apart in reverse order.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"slices"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/hostprocess"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/node"
	"github.com/lineage-node/lineage-node/internal/server/pipeline"
	"github.com/lineage-node/lineage-node/internal/server/service"
	"github.com/lineage-node/lineage-node/internal/storage/broker"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
)

// Config describes a node. Only Home is needed.
type Config struct {
	Home home.Home
	// NATSAddr and HTTPAddr are where to listen. The defaults are fixed loopback ports.
	NATSAddr, HTTPAddr string
	Access
	// Cluster makes the node one of three. They wait for each other, so start them side by side.
	Cluster broker.Cluster
	Extensions
	// ManualArchive leaves the records in the store until the archive command moves them.
	ManualArchive bool
	// OwnsProcess lets the node choose how many threads the process runs.
	OwnsProcess bool
	// Rules, Now and Log default to the released rules, the system's clock and silence.
	Rules *projections.Rules
	Now   func() time.Time
	Log   *slog.Logger
	// LogFile, if Log writes to one, is put back when it is taken from the home.
	LogFile *LogFile
	// Program is the absolute path of lineage-node. Without it no frame suggests a command.
	Program string
	// InterceptAppend lets a test make an append fail.
	InterceptAppend engine.Interceptor
}

// Extensions is what a program that embeds the node may add to it.
type Extensions struct {
	Plugins    []plugin.Plugin
	Authorizer api.Authorizer
}

// Daemon is a running node.
type Daemon struct {
	Endpoint home.Endpoint

	config       Config
	machine      string
	local        broker.User
	users        []broker.User
	lock         *journal.HomeLock
	broker       *broker.Broker
	stream       *journal.Journal
	engine       *engine.Engine
	turns        *turns
	node         *node.Node
	hookSocket   *broker.Socket
	announcement *announcement
	// answered is told of each request, for the metrics.
	answered func(endpoint string, code api.Code, took time.Duration)
	closers  []func() error
}

// Start returns once the node is ready and has written its endpoint file.
func Start(ctx context.Context, config Config) (*Daemon, error) {
	config.Rules = cmp.Or(config.Rules, new(migrations.Rules()))
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Now == nil {
		config.Now = time.Now
	}
	d := &Daemon{config: config, Endpoint: home.Endpoint{PID: os.Getpid()}}
	steps := []func(context.Context) error{
		d.lockHome, d.startBroker, d.checkReplica, d.openJournal, // the state
		d.startNode, d.startWeb, d.startService, d.announce, // requests
		d.startChores, d.watchHosts, d.startKeeper, d.startAudit, d.startHistorian, d.tendMemory, d.tendThreads, // upkeep
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, d.Close())
		}
	}
	return d, nil
}

// Wait returns when ctx ends, or with an error if the node cannot go on.
func (d *Daemon) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-d.engine.Failed():
		if errors.Is(d.engine.Failure(), journal.ErrGone) {
			pause.For(ctx, removalTime)
		}
		return d.engine.Failure()
	}
}

// Failure says why the node cannot go on, or is nil.
func (d *Daemon) Failure() error { return d.engine.Failure() }

// Close stops the node, once the requests under way have been answered.
func (d *Daemon) Close() (err error) {
	for _, closer := range slices.Backward(d.closers) {
		err = errors.Join(err, closer())
	}
	d.closers = nil
	return err
}

func (d *Daemon) onClose(closer func()) {
	d.closers = append(d.closers, func() error { closer(); return nil })
}

// inBackground runs work until the node closes.
func (d *Daemon) inBackground(work func(context.Context)) {
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	d.onClose(func() { stop(); <-done })
}

// lockWait is how long a start waits for a node that holds the home and is on its way out.
const lockWait = 3 * time.Second

func (d *Daemon) lockHome(ctx context.Context) (err error) {
	dir := d.config.Home
	pause.Until(ctx, lockWait, func() bool {
		d.lock, err = journal.LockHome(dir)
		return !errors.Is(err, journal.ErrLocked) || journal.InUse(dir) && listens(dir)
	})
	if err != nil {
		return err
	}
	d.onClose(d.lock.Unlock)
	dir.RemoveEndpoint() // left by a crash
	if d.config.Cluster.Enabled() {
		return nil
	}
	return store.RefuseBareArchive(dir)
}

// listens reports whether the home's endpoint file leads to a node, or this process may not find out.
func listens(dir home.Home) bool {
	endpoint, announced := dir.Endpoint()
	if !announced {
		return false
	}
	conn, err := net.Dial("unix", endpoint.Socket)
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	conn.Close()
	return true
}

func (d *Daemon) openJournal(ctx context.Context) error {
	conn, err := d.broker.JournalConn()
	if err != nil {
		return err
	}
	d.onClose(conn.Close)
	c := d.config
	var stream *journal.Journal
	if c.Cluster.Enabled() {
		stream, err = journal.Join(ctx, conn, c.Home, c.Cluster.Name, d.broker, c.Log)
	} else {
		stream, err = journal.Open(ctx, conn, c.Home)
	}
	if err != nil {
		return err
	}
	if err := stream.Guard(d.lock); err != nil {
		return err
	}
	d.stream = stream
	d.machine = c.chooseMachine(ctx, stream)
	d.engine, err = engine.Open(ctx, engine.Config{
		Home: c.Home, Journal: stream, Rules: *c.Rules, Writer: cmp.Or(c.Cluster.Name, d.machine), Now: c.Now, Log: c.Log,
		InterceptAppend: c.InterceptAppend,
	})
	if err != nil {
		return err
	}
	d.closers = append(d.closers, d.engine.Close)
	d.turns = newTurns(d.stateIsLarge)
	d.inBackground(d.revive)
	d.inBackground(d.watchReplica)
	return nil
}

func (d *Daemon) startNode(context.Context) error {
	c := d.config
	vantage, err := hostprocess.Here()
	if err != nil {
		c.Log.Warn("hosts that exit will go unnoticed", "error", err)
	}
	d.node = node.New(d.engine, node.Config{
		Home: c.Home, Place: pipeline.Place{Machine: d.machine, Vantage: vantage, Program: c.Program},
		Plugins: c.Plugins, Policy: access.Policy{Authorizer: c.Authorizer}, Log: c.Log,
	})
	for _, p := range c.Plugins {
		background, err := d.node.Plugins.Mount(p, d.machine)
		if err != nil {
			return err
		}
		d.inBackground(background)
	}
	serving, stop := context.WithCancel(context.Background())
	d.onClose(stop)
	return d.node.Hooks.ServePeers(serving)
}

func (d *Daemon) startService(ctx context.Context) error {
	// Spooled hooks are older than any live one, so they go first.
	if err := d.node.Ingester.DrainSpool(ctx); err != nil {
		d.config.Log.Warn("drain the spool", "error", err)
	}
	running, err := service.Start(service.Config{
		Users: d.users, Connect: d.broker.ServiceConn, Node: d.node, Machine: d.machine, Log: d.config.Log, Answered: d.answered,
	})
	if err != nil {
		return err
	}
	d.onClose(running.Close)
	d.hookSocket, err = broker.ListenSocket(d.config.Home.Path("hook.sock"), running.ServeForwarder)
	if err != nil {
		return err
	}
	d.onClose(d.hookSocket.Close)
	return nil
}
