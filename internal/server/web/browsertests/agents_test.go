//go:build browser

package browsertests

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func TestActivityIsOnTheRowAndAlongTheLane(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		lane := func(want string) {
			b.holds(`(want) => all(".stretch").filter((e) => e.getBBox().width > 2).map((e) => e.classList[1]).join(" ") === want`, want)
		}
		shop := node.Session("shop")
		b.open(node)
		for _, step := range [][2]string{
			{"UserPromptSubmit", "working"}, {"PermissionRequest", "permission"}, {"Stop", "idle"}, {"PreCompact", "compacting"}, {"StopFailure", "failed"},
		} {
			shop.Send(step[0], "")
			b.inView("#tree .activity", step[1])
			node.clock.Jump(2 * time.Minute)
		}
		node.Post(api.PublishRequest{To: "nobody", Text: "so that the page need not wait to see the clock"})
		b.seesOnly("#tree .activity", "failed 2 min")
		lane("working permission idle compacting failed")
		b.photograph("activity")

		for len(b.texts("#tree .activity.idle")) == 0 {
			b.shortcut("[")
			b.holds(`() => !document.getElementById("moment").textContent.includes("replaying")`)
		}
		b.holds(`() => all(".stretch").map((e) => e.classList[1]).join(" ") === "working permission idle"`)
	})
}

func TestAnAgentIsRenamedInItsRow(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		node.Session("shop").Spawn("", "a", "b")
		b.open(node)
		b.click("#tree .name", "task a")
		b.shortcut("r")
		if row, field := b.box(selected), b.box("#new-name"); row.Y < field.Y || row.Y > field.Y+field.Height {
			t.Errorf("the row is at %v, and the field at %v", row, field)
		}
		b.write("task b")
		b.press(kb.Enter)
		b.inView("#rename-problem", "task b")
		b.photograph("rename")
		b.press(kb.Escape)
		b.seesOnly(selected, "task a")

		b.click("#tree .name", "task a", chromedp.ClickCount(2))
		b.write("payments")
		b.press(kb.Enter)
		b.lists("shop", "shop", "payments", "task b")
		named, err := node.Lineage(t.Context(), api.LineageRequest{Conversation: "payments"})
		nodetest.Check(t, err)
		if named.Node.Conversation != "a" {
			t.Errorf("the name is that of %+v", named.Node)
		}

		b.press(kb.ArrowDown)
		b.click("#details .pencil", "")
		b.write("tests")
		b.click("#rename button", "Rename")
		b.lists("shop", "shop", "payments", "tests")
	})
}

func TestAGuessedParentIsDrawnAsOne(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		shop := root("shop", "/work/shop")
		node.hear(shop, child(shop, "proven"))
		node.Session("shop").Spawn("", "guessed")
		node.hear(child(events.Hook{Conversation: "guessed", Root: "shop", Workspace: shop.Workspace}, "below"))
		b.open(node)
		b.seesOnly("#tree .who:has(.tag) .name", "task guessed")
		b.inView("#tree .tag", "guess")
		b.holds(`() => all(".elbow").map((e) => getComputedStyle(e, "::after").borderLeftStyle).join() === "solid,dashed,solid"`)
		b.click("#tree .name", "task guessed")
		b.sees("#details", "a guess: only one parent had a spawn open")
		b.photograph("guess")
	})
}

func TestEachDepthCanBeToldFromTheNext(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		chain := []events.Hook{root("shop", "/work/shop")}
		for depth := 1; depth <= 15; depth++ {
			chain = append(chain, child(chain[depth-1], fmt.Sprint("level ", depth)))
		}
		node.hear(chain...)
		b.open(node)
		b.seesOnly("#tree .depth", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15")
		b.holds(`() => all("#tree .dot").slice(0, 13).map((e) => e.getBoundingClientRect().x).every((x, i, xs) => i === 0 || x > xs[i - 1])`)
		b.holds(namesAreWhole)
		b.photograph("deep")
	})
}

func TestEachHostIsNamedAndInTheLegend(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		b.open(node)
		b.sees("#welcome", "start "+words.List(hosts.Titles(), "or")+" as usual")
		b.photograph("empty")
		for _, host := range hosts.All() {
			begins := root("in "+host.Name, "/work/shop")
			begins.Host = host.Name
			ends := begins
			ends.Kind = events.SessionEnd
			node.hear(begins, ends)
		}
		b.counts("#tree .row.stopped", len(hosts.All()))
		for _, host := range hosts.All() {
			coloured := `[style*="` + host.Colour + `"]`
			b.inView("#tree .row"+coloured+" .host", host.Title)
			b.inView("#hosts "+coloured, host.Title)
			b.counts(".lane"+coloured, 1)
		}
		if legend := b.texts("#hosts li"); len(slices.Compact(legend)) != len(hosts.All()) {
			t.Errorf("the legend has %q", legend)
		}
		b.photograph("hosts")
	})
}

func TestOlderWorkIsShownWhenThereIsNoOther(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		node.Session("shop").Spawn("", "a")
		node.clock.Jump(3 * time.Hour)
		b.open(node)
		b.seesOnly("#tree .stale .name", "shop", "task a")

		b.do(chromedp.Focus(chromedp.CSS("#within")))
		b.press(kb.Home)
		b.sees("#no-rows", "to see 2 older ones")

		later := node.Session("later")
		later.Cwd = "/work/shop"
		later.Spawn("", "b")
		b.click("#agent-count button", "2 older")
		b.lists("shop", "shop-df55", "task b", "shop", "task a") // the live tree first
	})
}
