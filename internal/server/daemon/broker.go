package daemon

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/url"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/storage/broker"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

const (
	firstRevival = 200 * time.Millisecond
	// lastRevival is the longest pause. Each restart drops the clients' connections.
	lastRevival = 2 * time.Second
	// replicaInterval is how often a node of a cluster looks at its replica. The store notices some
	// damage only when a reader meets it.
	replicaInterval = 2 * time.Second
)

func (d *Daemon) startBroker(context.Context) error {
	listen, err := d.config.natsAddress()
	if err != nil {
		return err
	}
	security, err := d.config.tlsConfig()
	if err = cmp.Or(err, d.config.checkCluster()); err != nil {
		return err
	}
	if d.local, err = localUser(d.config.Home); err != nil {
		return err
	}
	d.users = append([]broker.User{d.local}, d.config.Users...)
	config := broker.Config{
		StoreDir: d.config.Home.Store(), Listen: listen, Users: d.users,
		TLS: security, Cluster: d.config.Cluster, Log: d.config.Log,
	}
	d.broker, err = broker.Start(config)
	if err != nil {
		// Another home's node may have taken the port since it was found free.
		config.Listen, _ = d.config.natsAddress()
		if config.Listen != nil && config.Listen.Port != listen.Port {
			d.broker, err = broker.Start(config)
		}
	}
	if err != nil {
		return err
	}
	d.onClose(d.closeBroker)
	address := url.URL{Scheme: "nats", User: url.UserPassword(d.local.Name, d.local.Password), Host: d.broker.Addr().String()}
	d.Endpoint.NATSURL = address.String()
	return nil
}

// closeBroker leaves a server whose store is gone to end with the process. In shutting down it
// would write its index to the store's path, which may be a successor's.
func (d *Daemon) closeBroker() {
	if d.stream == nil {
		if d.lock.Check() == nil {
			d.broker.Close()
		}
		return
	}
	if !errors.Is(d.stream.CheckFiles(), journal.ErrGone) {
		d.broker.Close()
	}
	d.stream.Unguard()
}

// checkReplica keeps a damaged replica out of its cluster, where a wiped node might copy it.
// What it lacks at its front is judged later, once the node has the others' archive.
func (d *Daemon) checkReplica(context.Context) error {
	if !d.config.Cluster.Enabled() {
		return nil
	}
	return d.reportLoss(d.broker.Lost(math.MaxUint64))
}

func (d *Daemon) reportLoss(lost uint64) error {
	if lost > 0 {
		return api.Errorf(api.Corrupt, "this node's replica has lost %d messages. While the other two nodes are ready, move %s aside and start this one again; it will copy their journal",
			lost, d.config.Home.Store())
	}
	return nil
}

func (d *Daemon) watchReplica(ctx context.Context) {
	for d.config.Cluster.Enabled() && ctx.Err() == nil {
		archived := d.stream.Base().Sequence
		lost := d.broker.Lost(archived)
		if err := d.reportLoss(lost); err != nil && archived == d.stream.Base().Sequence {
			d.engine.Fail(err)
			return
		}
		pause.For(ctx, replicaInterval)
	}
}

// revive restarts the server after each failed write to its store, as soon as the disk takes writes.
func (d *Daemon) revive(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case cause := <-d.broker.Broken():
			d.restartBroker(ctx, cause)
		}
	}
}

func (d *Daemon) restartBroker(ctx context.Context, cause error) {
	// In a cluster, the other two replicas take this node's writes meanwhile.
	resume := func() {}
	if !d.config.Cluster.Enabled() {
		resume = d.engine.Suspend(cause)
	}
	for wait := firstRevival; pause.For(ctx, wait); wait = min(2*wait, lastRevival) {
		if d.stream.Rearrange(d.broker.Restart) == nil {
			d.config.Log.Info("opened the store again", "after", cause)
			resume()
			return
		}
	}
}
