//go:build browser

package browsertests

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/internal/app/demo"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/server/web"
	"github.com/lineage-node/lineage-node/plugins/proximity"
)

// performDemo returns the address of its dashboard once all has been played.
func performDemo(t *testing.T, pace demo.Pace) string {
	stage, err := demo.Start(t.Context(), daemon.Extensions{Plugins: []plugin.Plugin{proximity.New()}})
	nodetest.Check(t, err)
	t.Cleanup(func() { nodetest.Check(t, stage.Close()) })
	story, err := stage.Perform(t.Context(), pace)
	nodetest.Check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	lingered := make(chan error)
	go func() { lingered <- stage.Linger(ctx, story) }()
	t.Cleanup(func() { stop(); nodetest.Check(t, <-lingered) })
	link, err := web.LinkTo(stage.Node.Endpoint)
	nodetest.Check(t, err)
	return link.String()
}

func (b tab) choose(name string) {
	b.t.Helper()
	b.filter(name)
	b.press(kb.Enter)
	b.seesOnly(selected, name)
	b.press(kb.Escape)
	b.counts("#tree mark", 0)
}

func TestTheDemoShowsEverything(t *testing.T) {
	t.Parallel()
	tabs := inAllWindows(t, performDemo(t, demo.AtOnce))
	for _, b := range tabs {
		b.seesOnly(".need .kind", "failed", "permission", "asks you")
		b.sees("#figures", "1 conflict")
		b.counts(`#verdict[data-verdict="match"]`, 1)

		b.pane("Ledger")
		b.sees("#ledger .reply", "Yes, once my tests have run.")

		b.pane("Files")
		b.seesOnly("#sharing header", "src/cart.goconflict", "src/app.txtunchecked", "README.mdclean", "db/**reserved")
		b.inView("#sharing .overlap:first-child .lines", "line 11")
		b.sees("#sharing li", "describe the cartfinishedon mainline 3")
		b.sees(".reservation", "splitting the orders table")
		b.photograph("files")

		b.choose("tax")
		b.sees(".changes li", "src/cart.goconflictunmerged")
		b.counts(".changes li", 2)
		b.press(kb.ArrowDown)
		b.seesOnly(".changes code", "src/cart_test.go")
	}
	b := tabs[0]
	b.choose("review")
	b.click("#wake", "")
	b.sees("#forecast", "will be woken")
	b.send("Main is green.")
	b.titled("(4) lineage-node")
	b.sees("#details", "Understood.")
}

func TestThePictureForTheReadme(t *testing.T) {
	if os.Getenv("LINEAGE_SCREENSHOTS") == "" {
		t.Skip("it plays the demo at its real pace, and is only for LINEAGE_SCREENSHOTS")
	}
	address := performDemo(t, demo.Watchable)
	b := newTab(t, size{1440, 1175})
	b.do(chromedp.EmulateViewport(b.width, b.height, chromedp.EmulateScale(1.5)))
	b.visit(address)
	b.counts(".arrow.acknowledged", 1)
	b.choose("tax")
	b.sees(".changes", "conflict")
	b.shortcut("n")
	b.write("Apply the tax last, after any discount.")
	b.sees("#forecast", "next step")
	b.photograph("dashboard")
}

// fetchAxe gives the source of axe-core, which is not ours to commit.
func fetchAxe(t *testing.T) string {
	dir := t.TempDir()
	if output, err := exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "axe-core@4.14.1").CombinedOutput(); err != nil {
		t.Fatalf("fetch axe-core: %v\n%s", err, output)
	}
	source, err := os.ReadFile(filepath.Join(dir, "node_modules/axe-core/axe.min.js"))
	nodetest.Check(t, err)
	return string(source)
}

const seriousFindings = `async () => {
	const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
	return violations.filter((v) => ["serious", "critical"].includes(v.impact))
		.flatMap((v) => v.nodes.map((node) => v.id + " at " + node.target + ": " + node.failureSummary));
}`

// isAccessible checks what is shown in both themes.
func (b tab) isAccessible(what string) {
	b.t.Helper()
	for range 2 {
		theme := evaluate[string](b, `() => { document.getElementById("theme").click(); return document.documentElement.dataset.theme; }`)
		for _, finding := range evaluate[[]string](b, seriousFindings) {
			b.t.Errorf("%s, %s, at %d px: %s", what, theme, b.width, finding)
		}
	}
}

func TestAxeFindsNothingSerious(t *testing.T) {
	t.Parallel()
	axe := fetchAxe(t)
	address := performDemo(t, demo.AtOnce)
	for _, window := range windows {
		b := newTab(t, window)
		b.prepare(axe)
		b.visit(address)
		b.choose("tax")
		b.sees(".changes", "conflict")
		b.shortcut("r")
		b.isAccessible("an agent")
		b.click("#rename button", "Cancel")
		b.shortcut("l")
		b.click("#ledger .reply", "")
		b.counts("#details blockquote", 2)
		b.isAccessible("a thread")
		b.press(kb.Escape)
		b.shortcut("f")
		b.isAccessible("the files")
	}

	node := startNode(t)
	b := newTab(t, widest)
	b.prepare(axe)
	b.do(chromedp.Navigate(node.link().Base))
	b.counts("#locked", 1)
	b.isAccessible("the locked page")
	b.open(node)
	b.shortcut("?")
	b.isAccessible("the empty page and the keys")
	b.press(kb.Escape)
	node.Session("shop").Spawn("", "a")
	b.filter("task")
	b.counts("mark", 1)
	b.press(kb.Enter)
	b.shortcut("[")
	node.Stop()
	b.counts("#problem", 1)
	b.isAccessible("a filter, the past and an outage")

	evaluate[bool](b, `() => Boolean(document.getElementById("problem").style.color = "#ddd")`)
	evaluate[bool](b, `() => Boolean(document.getElementById("problem").style.background = "#fff")`)
	if len(evaluate[[]string](b, seriousFindings)) == 0 {
		t.Error("pale text on white is no finding")
	}
}
