package daemon_test

import (
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"testing"

	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
)

func TestNodesThatAskForOnePortAtOnceAllStart(t *testing.T) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	nodetest.Check(t, err)
	config := daemon.Config{NATSAddr: probe.Addr().String(), HTTPAddr: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}
	nodetest.Check(t, probe.Close())

	var starting sync.WaitGroup
	for range 8 {
		own := config
		own.Home = home.Home(filepath.Join(nodetest.TempDir(t), "home"))
		starting.Go(func() {
			node, err := daemon.Start(t.Context(), own)
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(func() { nodetest.Check(t, node.Close()) })
		})
	}
	starting.Wait()
}
