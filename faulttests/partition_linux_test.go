package faulttests

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

// ip runs that program, after the command that enters a network if one is given.
func ip(t *testing.T, enter []string, format string, args ...any) {
	t.Helper()
	words := slices.Concat(enter, strings.Fields("ip "+fmt.Sprintf(format, args...)))
	if output, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %v: %s", words, err, output)
	}
}

// inNamespaces gives each member a network of its own with two cables: one to a switch that joins the
// nodes, and one to the test's clients. The test itself must be in a network of its own.
func inNamespaces(t *testing.T, members []*member) {
	nsenter, err := exec.LookPath("nsenter")
	nodetest.Check(t, err)
	ip(t, nil, "link set lo up")
	ip(t, nil, "link add switch up type bridge")
	for i, m := range members {
		holder := exec.Command("cat") // which ends with the test, however that does
		holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
		input, err := holder.StdinPipe()
		nodetest.Check(t, err)
		nodetest.Check(t, holder.Start())
		t.Cleanup(func() { input.Close(); _ = holder.Wait() })
		m.enter = []string{nsenter, fmt.Sprintf("--net=/proc/%d/ns/net", holder.Process.Pid)}

		ip(t, nil, "link add %s up master switch type veth peer name nodes netns %d", m.name, holder.Process.Pid)
		ip(t, nil, "link add to-%s up type veth peer name clients netns %d", m.name, holder.Process.Pid)
		ip(t, nil, "address add 10.1.%d.1/24 dev to-%s", i, m.name)
		ip(t, m.enter, "address add 10.1.%d.2/24 dev clients", i)
		ip(t, m.enter, "address add 10.0.0.%d/24 dev nodes", i+1)
		for _, device := range []string{"lo", "nodes", "clients"} {
			ip(t, m.enter, "link set %s up", device)
		}
		m.clientAddr = fmt.Sprintf("10.1.%d.2:4737", i)
		for k, peer := range members {
			m.places = append(m.places, peer.name+":6222", fmt.Sprintf("10.0.0.%d:6222", k+1))
		}
		// The cable stays live, so packets vanish and no node is told.
		m.setCutOff = func(cut bool) {
			if cut {
				ip(t, nil, "link set %s nomaster", m.name)
			} else {
				ip(t, nil, "link set %s master switch", m.name)
			}
		}
	}
}

func TestClusterInARealPartition(t *testing.T) {
	waitsForElections(t)
	for _, program := range []string{"ip", "nsenter"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	if !inOwnNamespace(t, syscall.CLONE_NEWNET) {
		return
	}
	d := prepare(t, "cluster", inNamespaces)
	d.begin()
	l := d.load()
	for round := range rounds(1, 4) {
		lone, majority := d.leader()
		if round%2 == 1 {
			lone, majority[0] = majority[0], lone
		}
		// The lone node must find in the stream what the others have archived without it.
		d.cutOffForAWhile(lone, majority, func() { d.fillUntilArchived(majority...) })
		d.await("the lone node has archived too", func() bool { return journal.Base(lone.Home).Sequence > 0 })
	}
	if *long {
		leader, others := d.leader()
		for _, isolated := range []string{"on", "off"} { // the third node reaches both all along
			ip(t, nil, "link set %s type bridge_slave isolated %s", leader.name, isolated)
			ip(t, nil, "link set %s type bridge_slave isolated %s", others[0].name, isolated)
			d.write(others[1])
			l.awaitReplies(500)
		}
	}
	d.judge(l, d.members[0])
}
