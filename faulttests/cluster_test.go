package faulttests

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func deployCluster(t *testing.T) *deployment {
	t.Helper()
	waitsForElections(t)
	return deploy(t, "cluster")
}

func waitsForElections(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("an election takes up to 9 s")
	}
	if !*long {
		t.Parallel()
	}
}

func (m *member) publish() (id string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	reply, err := m.client.Publish(ctx, api.PublishRequest{Recipient: api.Recipient{Conversation: "absent"}, Text: "probe"})
	return reply.Notice.ID, err
}

// write publishes a notice through a member as soon as it can.
func (d *deployment) write(m *member) (id string) {
	d.t.Helper()
	d.await(m.name+" takes a write", func() bool {
		id, _ = m.publish()
		return id != ""
	})
	return id
}

func TestComposeRunsOneNodeByDefault(t *testing.T) {
	d := deploy(t, "")
	if len(d.members) != 1 {
		t.Fatalf("%d services run by default", len(d.members))
	}
	d.judge(d.load(), d.members[0])
}

func TestClusterLeaderKilled(t *testing.T) {
	d := deployCluster(t)
	l, schedule := d.load(), dice(0)
	var gaps []time.Duration
	for range rounds(1, 20) {
		leader, others := d.leader()
		l.awaitReplies(50 + schedule.Int64N(300))
		leader.kill()
		killed := time.Now()
		d.write(others[0])
		gaps = append(gaps, time.Since(killed).Round(100*time.Millisecond))
		l.awaitReplies(50)
		d.start(leader)
	}
	slices.Sort(gaps)
	t.Logf("%d leader kills; writes stopped for %v at least, %v at the median and %v at most", len(gaps), gaps[0], gaps[len(gaps)/2], gaps[len(gaps)-1])
	d.judge(l, d.members[0])
}

func TestClusterMinorityCutOff(t *testing.T) {
	d := deployCluster(t)
	l := d.load()
	for round := range rounds(1, 4) {
		lone, majority := d.leader()
		if round%2 == 1 {
			lone, majority[0] = majority[0], lone
		}
		d.cutOffForAWhile(lone, majority, func() { l.awaitReplies(20) })
	}
	d.judge(l, d.members[0])
}

// cutOffForAWhile wants the majority to carry on, and the lone node to refuse until it is back.
func (d *deployment) cutOffForAWhile(lone *member, majority []*member, meanwhile func()) {
	t := d.t
	lone.setCutOff(true)
	id := d.write(majority[0])
	// A deposed leader does not know it yet, and would say that there is no such notice.
	if _, err := lone.client.Show(t.Context(), api.NoticeRequest{ID: id}); api.CodeOf(err) != api.Unavailable {
		t.Errorf("a read in the minority gave %v", err)
	}
	if _, err := lone.publish(); api.CodeOf(err) != api.Unavailable || lone.healthy() {
		t.Errorf("the minority took a write, or passes for healthy: %v", err)
	}
	meanwhile()
	lone.setCutOff(false)
	d.write(lone)
	_, err := lone.client.Show(t.Context(), api.NoticeRequest{ID: id})
	nodetest.Check(t, err)
}

func TestClusterAllKilled(t *testing.T) {
	d := deployCluster(t)
	l := d.load()
	for range rounds(1, 5) {
		for _, m := range d.members {
			nodetest.Check(t, m.process.Kill())
		}
		for _, m := range d.members {
			m.kill()
		}
		d.start(d.members[1:]...) // a majority is enough
		l.awaitReplies(50)
		d.start(d.members[0])
		l.awaitReplies(100)
	}
	d.judge(l, d.members[0])
}

// Each node in turn loses its whole home. What is left at the end has all been copied.
func TestClusterWipedNodesHeal(t *testing.T) {
	d := deployCluster(t)
	l := d.load()
	for i := range rounds(3, 9) {
		m := d.members[i%len(d.members)]
		d.awaitReplicas()
		m.kill()
		nodetest.Check(t, os.RemoveAll(string(m.Home)))
		d.start(m)
		l.awaitReplies(100)
	}
	d.judge(l, d.members[0])
}
