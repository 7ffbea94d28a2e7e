package faulttests

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func TestClusterReplicaDamaged(t *testing.T) {
	waitsForElections(t)
	d := prepare(t, "cluster", onLoopback)
	for _, m := range d.members {
		m.Env = append(m.Env, manualArchive)
	}
	d.begin()
	leader, others := d.leader()
	// The damage must lie before the store's last block.
	body := json.RawMessage(`"` + strings.Repeat("x", 250<<10) + `"`)
	for i := range 40 {
		_, err := leader.client.WritePlugin(t.Context(), api.PluginWrite{Plugin: "filler", Version: 1, Key: fmt.Sprint(i), Body: body})
		nodetest.Check(t, err)
	}
	l, damaged := d.load(), others[0]
	damaged.kill()
	blocks, _ := filepath.Glob(filepath.Join(damaged.Home.Store(), "jetstream/journal/streams/JOURNAL/msgs/*.blk"))
	if len(blocks) < 2 {
		t.Fatalf("the replica has the blocks %q", blocks)
	}
	nodetest.Check(t, os.Truncate(blocks[0], 1<<20))

	d.launch(damaged)
	d.await("the node reports its replica", func() bool { return strings.Contains(damaged.log(), "replica has lost") })
	damaged.process.AwaitExit()
	nodetest.Check(t, os.Rename(damaged.Home.Store(), damaged.Home.Store()+"-aside"))
	d.start(damaged)
	d.judge(l, damaged)
}

// A limit on the size of its files makes every write of the leader fail, as a full disk does.
func TestClusterLeadersDiskFails(t *testing.T) {
	d := deployCluster(t)
	l := d.load()
	leader, others := d.leader()
	limit := func(bytes uint64) {
		nodetest.Check(t, unix.Prlimit(leader.process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(16 << 10)
	d.await("a write fails", func() bool { return strings.Contains(leader.log(), "ritical write error") })
	d.write(others[0])
	l.awaitReplies(50)
	limit(unix.RLIM_INFINITY)
	d.await("the store is opened again", func() bool { return strings.Contains(leader.log(), "opened the store again") })
	d.awaitReplicas()
	others[1].kill() // no write succeeds now without the replica that failed
	d.write(leader)
	d.start(others[1])
	d.judge(l, leader)
}
