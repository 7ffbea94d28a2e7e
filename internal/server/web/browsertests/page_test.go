//go:build browser

package browsertests

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections/notices"
	"github.com/lineage-node/lineage-node/reducer"
)

func TestThePageFollowsTheVerdict(t *testing.T) {
	t.Parallel()
	began := time.Now() // with a clock that stands still, the node makes no verification of its own
	node := &node{Node: nodetest.Start(t, daemon.Config{Now: func() time.Time { return began }}), t: t}
	b := newTab(t, widest)
	b.open(node)
	b.sees("#verdict", "Not verified yet")
	b.sees("#sharing", "switched off")

	shop := node.Session("shop")
	nodetest.Check(t, node.Config.Home.NoteVerification(api.Verification{Verdict: "match", At: time.Now(), Detail: "the chain alone"}))
	shop.Work("")
	b.sees("#verdict", "Journal intact, rules not checked")
	b.counts("#welcome", 0)
	nodetest.Check(t, node.Config.Home.NoteVerification(api.Verification{Verdict: "diverged", At: time.Now(), Position: 3, Detail: "altered journal"}))
	shop.Work("")
	b.click("#verdict", "Journal diverged")
	b.sees("#verification", "altered journal")
	b.photograph("diverged")
}

func TestThePageShowsTheTwoChecksApart(t *testing.T) {
	t.Parallel()
	node := startNode(t)
	node.Session("shop").Spawn("", "a")
	node.Post(api.PublishRequest{As: "shop", To: "a", Text: "rebase"})
	node.clock.Jump(time.Minute)
	b := newTab(t, widest)
	b.open(node)
	b.sees("#verdict", "Verified")
	b.click("#verdict", "")
	b.sees(`[data-check="Rules"] h3`, "match")
	b.photograph("verified")

	// A ledger that ignores every record, in a build that its plugin tells from the first.
	changed := migrations.Rules()
	for i := range changed.Notices.Rules {
		changed.Notices.Rules[i] = func(*notices.Ledger, reducer.Input) reducer.Outcome { return reducer.Outcome{} }
	}
	node.Config.HTTPAddr = strings.TrimPrefix(node.Daemon.Endpoint.HTTPURL, "http://")
	node.Config.Rules = &changed
	node.Config.Plugins = []plugin.Plugin{{Name: "changed"}}
	node.Restart()
	node.clock.Jump(time.Minute)
	b.sees("#verdict", "Rules diverged")
	b.sees(`[data-check="Rules"]`, "changed reducer")
	b.sees(`[data-check="Chain"] h3`, "match")
	b.photograph("rules-diverged")
}

func TestEverythingWorksByKeyboard(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		shop := node.Session("shop").Spawn("", "a", "b")
		b.open(node)
		b.press(kb.ArrowDown, kb.ArrowDown, kb.ArrowLeft)
		b.lists("shop", "shop")
		b.press(kb.ArrowRight, kb.ArrowRight, kb.ArrowDown)
		b.seesOnly(selected, "task b")

		b.send("for b alone")
		b.sees("#sent", "Stored for task b")
		if forA, forB := shop.Work("a"), shop.Work("b"); forA != "" || !strings.Contains(forB, "> for b alone\n") {
			t.Errorf("a was shown %q and b %q", forA, forB)
		}

		b.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
		b.press(kb.ArrowRight, kb.Tab, "for all", kb.Tab, kb.ArrowDown, kb.Tab)
		b.sees(":focus", "Send to tree of shop")
		b.press(kb.Enter)
		b.sees("#sent", "Stored for tree of shop")
		if shown := shop.Work("a"); !strings.Contains(shown, "> for all") {
			t.Errorf("a was shown %q", shown)
		}

		b.shortcut("l")
		b.sees("#ledger .row:first-child .text", "highfor all")
		b.press(kb.Home)
		b.sees("#details", "withdraw it")
		for tabs := 0; strings.Join(b.texts(":focus"), "") != "withdraw it" && tabs < 20; tabs++ {
			b.press(kb.Tab)
		}
		b.press(kb.Enter)
		b.sees("#details .state", "withdrawn")

		b.shortcut("f")
		b.inView("#sharing", "switched off")
		b.shortcut("?")
		b.sees("#keys", "Step through the journal")
		b.photograph("keys")
	})
}

func TestTheSliderLooksBack(t *testing.T) {
	t.Parallel()
	node := startNode(t)
	shop := node.Session("shop").Spawn("", "a")
	node.Post(api.PublishRequest{To: "a", Text: "rebase"})
	shop.Work("a")
	shop.Spawn("", "b")
	b := newTab(t, widest)
	b.open(node)
	b.click("#ledger .row", "")
	b.sees("#details .state", "attempted")

	b.do(chromedp.Focus(chromedp.CSS("#slider")))
	b.press(kb.Home)
	b.sees("#no-rows", "No agent had been heard")
	b.sees("#details", "had not been published")

	b.press(strings.Repeat("]", int(node.notices()[0].Position)-1))
	b.lists("shop", "shop", "task a")
	b.sees("#details .state", "pending")
	b.press("a", kb.End)
	b.sees(`#send[aria-disabled="true"]`, "Return to the present")
	b.photograph("past")

	b.press(".")
	b.lists("shop", "shop", "task a", "task b")
}

func TestTextStaysText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><b>&amp;`
	t.Parallel()
	node := startNode(t)
	session := node.Session(`"><b>root`)
	session.Cwd = "/work/" + markup
	session.Spawn("", markup)
	node.Post(api.PublishRequest{As: session.Root, Recipient: api.Recipient{Conversation: markup}, Text: markup + "</script>\u202eevil"})
	node.Post(api.PublishRequest{As: session.Root, To: api.ToUser, Text: markup})
	b := newTab(t, widest)
	b.open(node)

	b.lists(markup, markup, "task "+markup)
	b.sees("#ledger .text", markup+`</script>\u202eevil`)
	b.sees(".need", markup)
	b.filter("<img src")
	b.sees("mark", "<img")
	b.press(kb.Enter, kb.End)
	b.sees("#details code", markup)
	b.counts("main img, .name b, #details h2 b, .text b, .what b", 0)
	b.click("#ledger .row", "evil")
	b.sees("#details blockquote", markup)
	b.counts("main img, blockquote b", 0)

	policy := run(b, chromedp.Evaluate[string](`(async () => (await fetch("/")).headers.get("Content-Security-Policy"))()`, chromedp.EvalAwaitPromise))
	if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "trusted-types 'none'") {
		t.Errorf("the page's policy is %q", policy)
	}
}
