package main

import (
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// longJournal makes a home as a quiet node leaves it after 25 sessions have worked: one hook in
// each message, beside the checkpoint of the one before.
func (r *run) longJournal(records int) *nodetest.Machine {
	m := r.homeWith(func(publish func(pack []byte)) { r.generate(records, publish) })
	r.start(m).Stop() // which leaves a head
	return m
}

// homeWith stores a journal without syncing, which changes no byte and saves a quarter of an hour.
func (r *run) homeWith(generate func(publish func(pack []byte))) *nodetest.Machine {
	m := nodetest.NewMachine(r)
	m.Env = append(m.Env, "LINEAGE_AUTOARCHIVE=0") // so that every round meets the same files
	empty, err := store.Create(ctx, m.Home)
	r.check(err)
	empty.Close()
	options := new(server.Options)
	r.check(options.ProcessConfigString(`accounts { journal { jetstream: enabled, users: [{user: bench, password: bench}] } }`))
	options.StoreDir = m.Home.Store()
	plain := r.plainServer(options)
	js, err := jetstream.New(r.connect(plain.ClientURL(), nats.UserInfo("bench", "bench"), nats.NoReconnect()), jetstream.WithPublishAsyncMaxPending(512))
	r.check(err)
	generate(func(pack []byte) {
		_, err := js.PublishAsync("j", pack, jetstream.WithStallWait(time.Minute))
		r.check(err)
	})
	<-js.PublishAsyncComplete()
	plain.Shutdown()
	plain.WaitForShutdown()
	return m
}

func (r *run) generate(records int, publish func(pack []byte)) {
	fold, disk, workloads := projections.New(migrations.Rules()), new(hosts.RecordedDisk), make([]*workload, 25)
	for i := range workloads {
		workloads[i] = newWorkload(uint64(i), "/t", "/srv/shop")
		for name, text := range workloads[i].sidecars() {
			disk.Add(name, text)
		}
	}
	now := events.TimeOf(time.Now()) - events.Time(records)
	pack := []events.Record{{At: now, Body: &events.Genesis{Journal: "bench", Format: events.Format, Versions: migrations.Rules().Latest()}}}
	for i := 0; len(pack) > 0; i++ {
		var encoded [][]byte
		var applied reducer.Applied
		for _, record := range pack {
			entry, err := events.Encode(record)
			r.check(err)
			applied, err = fold.Apply(entry)
			r.check(err)
			encoded = append(encoded, entry.Canonical)
		}
		publish(events.Pack(encoded))
		if fold.Position >= uint64(records) {
			return
		}
		now++
		pack = []events.Record{reducer.Seal(now, "bench", false, []events.Evidence{applied.Evidence()})}
		if fold.Position+1 < uint64(records) {
			arrival := hosts.Arrival{ID: hosts.NewEventID(), Host: "claude", Machine: "bench", ObservedAt: now, Disk: disk}
			pack = append(pack, events.Record{At: now, Body: hosts.Reduce(workloads[i%len(workloads)].next().JSON(), arrival).Hook})
		}
	}
}

// start is Serve with the patience for a full replay.
func (r *run) start(m *nodetest.Machine) *nodetest.Server {
	m.Patience = 10 * time.Minute
	return m.Serve()
}

func (r *run) command(m *nodetest.Machine, args ...string) sample {
	return func() float64 { return milliseconds(func() { r.check(m.Command("lineage-node", args...).Run()) }) }
}

func (r *run) journal() {
	short, long := r.longJournal(r.records/10), r.longJournal(r.records)
	read := func() float64 {
		return milliseconds(func() {
			stopped, err := store.Open(ctx, long.Home)
			r.check(err)
			defer stopped.Close()
			last, err := stopped.Last(ctx)
			r.check(err)
			r.check(stopped.Read(ctx, 1, last, func(journal.Message) error { return nil }))
		})
	}
	f := interleave(3, "ms", read, r.command(long, "verify"), r.command(short, "verify"), r.command(long, "export", "-"), r.command(short, "export", "-"))
	r.add(row{What: fmt.Sprintf("verify of %d records", r.records), Measured: f[1], Against: "reading them undecoded", Baseline: f[0], AtMost: 2.5})
	r.addScaling("verify", f[2], f[1])
	r.addScaling("export", f[4], f[3])

	start := func() float64 {
		var node *nodetest.Server
		defer func() { node.Stop() }()
		return milliseconds(func() { node = r.start(long) })
	}
	f = interleave(3, "ms", start, func() float64 { r.check(os.RemoveAll(long.Home.Heads())); return start() })
	r.add(row{What: fmt.Sprintf("Start with %d records", r.records), Measured: f[0], Against: "a full replay", Baseline: f[1], AtMost: 0.1})
}
