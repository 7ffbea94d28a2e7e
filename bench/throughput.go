package main

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/plugins/proximity"
)

const clients = 64

func withProximity() daemon.Config {
	return daemon.Config{Extensions: daemon.Extensions{Plugins: []plugin.Plugin{proximity.New()}}}
}

// plainServer runs NATS with JetStream and nothing of ours.
func (r *run) plainServer(options *server.Options) *server.Server {
	options.Host, options.Port, options.JetStream, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true, true
	plain, err := server.NewServer(options)
	r.check(err)
	plain.Start()
	r.Cleanup(plain.Shutdown)
	if !plain.ReadyForConnections(time.Minute) {
		r.Fatal("the plain server did not start")
	}
	return plain
}

func (r *run) connect(url string, options ...nats.Option) *nats.Conn {
	conn, err := nats.Connect(url, options...)
	r.check(err)
	r.Cleanup(conn.Close)
	return conn
}

// rate is how many requests a second are answered, with each client waiting for its own.
func (r *run) rate(url, subject string, workloads []*workload) sample {
	conns := make([]*nats.Conn, len(workloads))
	for i := range conns {
		conns[i] = r.connect(url)
	}
	return func() float64 {
		const each = 200
		payloads := make([][each][]byte, len(conns))
		for i := range payloads {
			for j := range each {
				payloads[i][j] = workloads[i].next().JSON()
			}
		}
		var sending sync.WaitGroup
		var answered atomic.Int64
		took := milliseconds(func() {
			for i, conn := range conns {
				sending.Go(func() {
					for _, payload := range payloads[i] {
						if reply, err := conn.Request(subject, payload, time.Minute); err == nil && len(reply.Header) == 0 {
							answered.Add(1)
						}
					}
				})
			}
			sending.Wait()
		})
		return float64(answered.Load()) / took * 1000
	}
}

// throughput runs both servers in this process, and their clients over TCP.
func (r *run) throughput() {
	plain, node := r.plainServer(&server.Options{StoreDir: r.TempDir(), SyncAlways: true}), nodetest.Start(r, withProximity())
	js, err := jetstream.New(r.connect(plain.ClientURL()))
	r.check(err)
	_, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: "PLAIN", Subjects: []string{"plain"}})
	r.check(err)
	_, err = r.connect("", nats.InProcessServer(plain)).Subscribe("nothing", func(m *nats.Msg) { _ = m.Respond([]byte("{}")) })
	r.check(err)
	f := interleave(7, "a second",
		r.rate(plain.ClientURL(), "plain", r.project(clients)),
		r.rate(node.Daemon.Endpoint.NATSURL, api.SubjectHook+"claude", r.project(clients)),
		r.rate(plain.ClientURL(), "nothing", r.project(clients)))
	r.add(row{What: "Folded, durable hooks from 64 clients", Measured: f[1], Against: "plain JetStream, SyncAlways", Baseline: f[0], AtLeast: 4})
	r.add(row{What: "The same, answered without any work", Measured: f[2], Against: "plain JetStream, SyncAlways", Baseline: f[0]})
}

// cluster sends to each of the three nodes in turn, so two thirds of the requests meet a follower.
func (r *run) cluster() {
	requests := func(nodes ...*nodetest.Node) sample {
		w, turn := r.project(1)[0], 0
		return func() float64 {
			payload := w.next().JSON()
			turn++
			return milliseconds(func() {
				_, err := nodes[turn%len(nodes)].Hook(ctx, "claude", "", payload)
				r.check(err)
			})
		}
	}
	f := interleave(r.rounds, "ms", requests(nodetest.Start(r, withProximity())), requests(nodetest.StartCluster(r, withProximity())...))
	r.add(row{What: "A request on three nodes", Measured: f[1], Against: "on one node", Baseline: f[0], AtMost: 6})
}
