package nodetest

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
)

const freePort = "127.0.0.1:0"

// Node is a node in this process, with a client. It stops when the test ends.
type Node struct {
	*client.Client
	Daemon *daemon.Daemon
	// Config is what the next [Node.Restart] uses.
	Config daemon.Config
	// Faults fails the appends that a test chooses, unless Config has an interceptor of its own.
	Faults Faults
	t      testing.TB
	log    LogBuffer
	// failureExpected is set once the test has taken the running node's failure.
	failureExpected bool
}

// Start runs a node. The home and addresses may be left empty.
func Start(t testing.TB, config daemon.Config) *Node {
	t.Helper()
	if config.Home == "" {
		config.Home = home.Home(filepath.Join(TempDir(t), "home"))
	}
	config.NATSAddr, config.HTTPAddr = freePort, freePort
	n := &Node{Config: config, t: t}
	t.Cleanup(n.Stop)
	n.Restart()
	return n
}

// Restart stops the node if it runs, and starts it on the same home.
func (n *Node) Restart() {
	n.t.Helper()
	n.Stop()
	Check(n.t, n.start(context.Background()))
	var err error
	n.Client, err = client.Connect(client.Config{Home: string(n.Config.Home)})
	Check(n.t, err)
}

func (n *Node) start(ctx context.Context) (err error) {
	config := n.Config
	if config.Log == nil {
		config.Log = slog.New(slog.NewTextHandler(&n.log, nil))
	}
	if config.InterceptAppend == nil {
		config.InterceptAppend = n.Faults.Intercept
	}
	n.failureExpected = false
	n.Daemon, err = daemon.Start(ctx, config)
	return err
}

// AwaitFailure waits for a node that should end by itself, and returns why it did.
func (n *Node) AwaitFailure() error {
	n.t.Helper()
	Eventually(n.t, "the node ends by itself", func() bool { return n.Daemon.Failure() != nil })
	n.failureExpected = true
	return n.Daemon.Failure()
}

// Stop stops the node cleanly. If it has ended by itself, the test fails with its log.
func (n *Node) Stop() {
	n.t.Helper()
	if n.Client != nil {
		n.Close()
	}
	if n.Daemon != nil {
		if err := n.Daemon.Failure(); err != nil && !n.failureExpected {
			n.t.Errorf("the node ended unasked: %v. Its log:\n%s", err, &n.log)
		}
		if err := n.Daemon.Close(); err != nil {
			n.t.Errorf("stop the node: %v", err)
		}
	}
	n.Client, n.Daemon = nil, nil
}

// Clock is a node's clock that a test can move. It runs with the real one otherwise.
type Clock struct{ offset atomic.Int64 }

// Now is for [daemon.Config].
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// Jump moves the clock, forwards or back.
func (c *Clock) Jump(d time.Duration) { c.offset.Add(int64(d)) }

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patience allows for a machine that is busy with other tests.
const patience = 30 * time.Second

// Eventually waits for something to become true, and ends the test if it does not.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !within(patience, holds) {
		t.Fatalf("timed out waiting until %s", what)
	}
}

func within(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// TempDir is the test's own folder, with symbolic links resolved as a hook would resolve them.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	return dir
}

// Repository is the top of this module's checkout.
func Repository(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	Check(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the module")
	return ""
}

// Shared names a file in the folder of shared material beside the checkout, and skips the test
// where there is no such folder.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Repository(t), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs ../shared/%s", name)
	}
	return path
}
