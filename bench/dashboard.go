package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/web"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// dashboard sets a crowded node against one that holds no more than a page lists. All agents are live
// and all notices open, so the period leaves nothing out.
func (r *run) dashboard() {
	agents, notices := r.records/50, r.records/10
	listed := agents / 10
	page := fmt.Sprintf("/api/picture?within=1h&limit=%d", listed)
	small, large := r.watched(r.crowdedHome(listed, notices/100)), r.watched(r.crowdedHome(agents, notices))
	r.settle(large.Server)
	r.settle(small.Server)
	peakBefore, idle := r.peak(large.Pid), r.resident(large.Pid)
	r.check(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", large.Pid), []byte("5"), 0)) // which resets the peak
	first := r.updates(large, page, 1)()
	rounds := max(1, r.rounds/60)
	f := interleave(rounds, "ms", r.updates(small, page, 10), r.updates(large, page, 10), r.updates(large, page+"&find=nobody", 10))
	peak := r.peak(large.Pid)
	among := fmt.Sprintf("among %d agents and %d notices", agents, notices)
	r.add(row{What: "CPU for an update of the dashboard " + among, Measured: f[1], Against: "on a node that holds only what is listed", Baseline: f[0], AtMost: 1.5})
	r.add(row{What: "The same with a filter", Measured: f[2]})
	r.add(row{What: "The same for its first picture", Measured: figure{Median: first, Unit: "ms"}})
	r.add(row{What: "The same with every agent listed", Measured: interleave(rounds, "ms", r.updates(large, "/api/picture", 3))[0]})
	r.add(row{What: "That node's peak memory during the updates", Measured: figure{Median: peak, Unit: "MB"}, AtMost: 400})
	r.add(row{What: "The same with every agent listed", Measured: figure{Median: r.peak(large.Pid), Unit: "MB"}, AtMost: 400})
	r.add(row{What: "Its memory before them, idle", Measured: figure{Median: idle, Unit: "MB"}})
	r.add(row{What: "Its peak with no page, while it first checked that journal and made its snapshots", Measured: figure{Median: peakBefore, Unit: "MB"}, AtMost: 400})
}

// settle waits out the checks, heads and snapshots that follow a start and so many records. From then on,
// what a node spends is for requests.
func (r *run) settle(node *nodetest.Server) {
	const spell, quietMilliseconds = 7 * time.Second, 100
	for isQuiet := false; !isQuiet; {
		before := r.cpuMilliseconds(node.Pid)
		time.Sleep(spell)
		isQuiet = r.cpuMilliseconds(node.Pid)-before < quietMilliseconds && r.hasChecked(node)
	}
}

// watchedNode is one with the way to its dashboard.
type watchedNode struct {
	*nodetest.Server
	link web.Link
}

// crowdedHome has live agents, ten to a tree, and pending notices spread over them.
func (r *run) crowdedHome(agents, notices int) *nodetest.Machine {
	now := events.TimeOf(time.Now())
	bodies := []events.Body{&events.Genesis{Journal: "bench", Format: events.Format, Versions: migrations.Rules().Latest()}}
	for i := range agents {
		bodies = append(bodies, agentHook(i, "/srv/shop"))
	}
	for i := range notices {
		bodies = append(bodies, &events.Published{
			ID: fmt.Sprintf("n-%016x", rand.Uint64()), Recipient: events.Recipient{Conversation: fmt.Sprint("agent-", i%agents)}, Text: "Rebase first.",
			Audience: api.AudienceFirst, Priority: api.PriorityNormal, Publisher: &events.Publisher{Actor: "local"}, ExpiresAt: now + 24*events.Hour,
		})
	}
	fold := projections.New(migrations.Rules())
	apply := func(record events.Record) ([]byte, events.Evidence) {
		entry, err := events.Encode(record)
		r.check(err)
		applied, err := fold.Apply(entry)
		r.check(err)
		return entry.Canonical, applied.Evidence()
	}
	return r.homeWith(func(publish func(pack []byte)) {
		for some := range slices.Chunk(bodies, clients) {
			pack, evidence := make([][]byte, len(some)), make([]events.Evidence, len(some))
			for i, body := range some {
				pack[i], evidence[i] = apply(events.Record{At: now, Body: body})
			}
			checkpoint, _ := apply(reducer.Seal(now, "bench", false, evidence))
			publish(events.Pack(append(pack, checkpoint)))
		}
	})
}

func (r *run) watched(m *nodetest.Machine) watchedNode {
	node := r.start(m)
	endpoint, _ := m.Home.Endpoint()
	link, err := web.LinkTo(endpoint)
	r.check(err)
	return watchedNode{node, link}
}

// updates gives the node's CPU time for a hook and the picture that follows it, as the mean of so many.
func (r *run) updates(node watchedNode, path string, count int) sample {
	session := nodetest.Session{Root: "agent-0", Cwd: "/srv/shop"}
	return func() float64 {
		before := r.cpuMilliseconds(node.Pid)
		for range count {
			_, err := node.Hook(ctx, "claude", "", session.Payload("PreCompact", "").JSON())
			r.check(err)
			r.get(node.link, path)
		}
		return (r.cpuMilliseconds(node.Pid) - before) / float64(count)
	}
}

func (r *run) get(link web.Link, path string) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link.Base+path, nil)
	r.check(err)
	request.Header.Set("Authorization", "Bearer "+link.Token)
	response, err := http.DefaultClient.Do(request)
	r.check(err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	r.check(err)
	if response.StatusCode != http.StatusOK {
		r.Fatal(path, ": ", response.Status)
	}
}

// cpuMilliseconds adds up the time that the process's threads have run.
func (r *run) cpuMilliseconds(pid int) (total float64) {
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	r.check(err)
	for _, thread := range threads {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/schedstat", pid, thread.Name()))
		r.check(err)
		nanoseconds, err := strconv.ParseFloat(strings.Fields(string(stat))[0], 64)
		r.check(err)
		total += nanoseconds / 1e6
	}
	return total
}
