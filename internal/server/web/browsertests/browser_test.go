//go:build browser

package browsertests

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/server/web"
)

// chromium is one browser for all tests, since it is slow to start.
var chromium context.Context

func TestMain(m *testing.M) {
	code, err := runInChromium(m)
	if err != nil {
		log.Fatal("start chromium: ", err)
	}
	os.Exit(code)
}

func runInChromium(m *testing.M) (code int, err error) {
	scratch, err := os.MkdirTemp("", "lineage-chromium-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	// Its sandbox does not work for root or in most containers, and it opens none but our own page.
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.DisableGPU, chromedp.NoInheritEnv, chromedp.Env("HOME="+scratch, "PATH=/usr/bin:/bin"),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	defer release()
	ctx, closeBrowser := chromedp.NewContext(allocator)
	defer closeBrowser()
	if err := chromedp.Do(ctx); err != nil {
		return 0, err
	}
	chromium = ctx
	return m.Run(), nil
}

type size struct{ width, height int64 }

// windows are a phone, half of two laptop screens, and a whole one.
var windows = []size{{375, 740}, {640, 800}, {720, 900}, {1280, 800}}

var widest = windows[len(windows)-1]

// atEachWidth runs a test in each window, with a browser profile and a node of its own.
func atEachWidth(t *testing.T, test func(t *testing.T, b tab, node *node)) {
	t.Parallel()
	for _, window := range windows {
		t.Run(fmt.Sprint(window.width), func(t *testing.T) {
			t.Parallel()
			node := startNode(t)
			test(t, newTab(t, window), node)
		})
	}
}

// inAllWindows opens an address in each window. It is for a test that mostly waits, or whose node takes long to fill.
func inAllWindows(t *testing.T, address string) (tabs []tab) {
	for _, window := range windows {
		b := newTab(t, window)
		b.visit(address)
		tabs = append(tabs, b)
	}
	return tabs
}

// node is one whose clock a test can move.
type node struct {
	*nodetest.Node
	t     *testing.T
	clock *nodetest.Clock
}

func startNode(t *testing.T) *node {
	clock := new(nodetest.Clock)
	return &node{nodetest.Start(t, daemon.Config{Now: clock.Now}), t, clock}
}

func (n *node) link() web.Link {
	n.t.Helper()
	link, err := web.LinkTo(n.Daemon.Endpoint)
	nodetest.Check(n.t, err)
	return link
}
