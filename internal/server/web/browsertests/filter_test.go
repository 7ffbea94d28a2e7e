//go:build browser

package browsertests

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/events"
)

func TestTheFilterFindsAgentsFromBeforeThePeriod(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		node.hear(root("yesterday", "/work/shop"), root("older", "/work/shop"))
		node.clock.Jump(3 * time.Hour)
		node.hear(root("today", "/work/shop"))
		b.open(node)
		b.seesOnly("#agent-count", "1 agent, and 2 older")

		b.filter("nobody")
		b.seesOnly("#no-rows", "No agent matches “nobody”, in this period or before it.")
		b.filter("yester")
		b.lists("shop", "yesterday")
		b.inView("#agent-count", "1 found, 1 from before this period")

		b.press(kb.Enter)
		b.seesOnly(selected, "yesterday")
		b.press(kb.Escape)
		b.lists("shop", "today", "yesterday") // it stays while it is selected
	})
}

func TestAMatchIsMarkedWithItsReason(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		shop, tax := root("shop", "/home/code/shop"), root("billing", "/home/code/shop")
		tax.Branch = "fix/barcode"
		node.hear(shop, child(shop, "review the Code"), child(shop, "run the tests"), tax)
		b.open(node)
		b.filter("code")
		b.lists("shop", "shop", "review the Code", "billing")
		b.seesOnly("#tree .found .name", "review the Code", "billing")
		b.seesOnly("#tree mark", "Code", "code")
		b.inView("#tree .reason", "branch fix/barcode")
		b.photograph("filtered")

		b.filter("c++ (")
		b.sees("#no-rows", "No agent matches")
	})
}

func TestFoldingUnderAFilterIsSeenAndDoesNotLast(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		node.Session("shop").Spawn("", "x", "y")
		b.open(node)
		b.filter("task x")
		b.lists("shop", "shop", "task x")
		b.click("#tree .group", "")
		b.lists("shop")
		b.filter("task y")
		b.lists("shop", "shop", "task y")
		b.click(`#tree [aria-level="2"] .twisty`, "")
		b.lists("shop", "shop")
		b.press(kb.Escape)
		b.lists("shop", "shop", "task x", "task y")
	})
}

func TestKeysGoOnToTheListAfterTheFilterAndThePeriod(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		period := func(want string) { b.holds(`(want) => document.getElementById("within").value === want`, want) }
		node.Session("shop").Spawn("", "x", "y")
		b.open(node)
		b.filter("task")
		b.press(kb.Enter)
		b.seesOnly(selected, "task x")
		b.press(kb.ArrowDown)
		b.seesOnly(selected, "task y")
		b.filter("task x")
		b.lists("shop", "shop", "task x")
		b.press(kb.Escape)
		b.lists("shop", "shop", "task x", "task y")

		// With the mouse. The list that drops down is the browser's own, and out of a test's reach.
		evaluate[bool](b, `() => {
			const list = document.getElementById("within");
			list.dispatchEvent(new PointerEvent("pointerdown"));
			list.focus();
			list.value = "24h";
			return list.dispatchEvent(new Event("change"));
		}`)
		b.press(kb.ArrowUp)
		b.seesOnly(selected, "task x")
		period("24h")

		// With the keyboard. An l would choose the next that begins with "Last".
		b.do(chromedp.Focus(chromedp.CSS("#within")))
		b.press(kb.ArrowUp, kb.ArrowUp)
		period("15m")
		b.shortcut("l")
		b.inView("#no-notices", "No notices")
		period("15m")
		b.shortcut("a")
		b.do(chromedp.Focus(chromedp.CSS("#within")))
		b.press(kb.Escape, kb.ArrowDown)
		b.seesOnly(selected, "task y")
	})
}

func roots(folder string, count int) (all []events.Hook) {
	for i := range count {
		all = append(all, root(fmt.Sprintf("%s %02d", folder, i), "/work/"+folder))
	}
	return all
}

func TestTheSelectedRowStaysInView(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		node.hear(roots("shop", 80)...)
		b.open(node)
		b.filter("shop 50")
		b.press(kb.Enter)
		b.lists("shop", "shop 50")
		b.inView(selected, "shop 50")
		b.press(kb.Escape)
		b.sees("#agent-count", "80 agents")
		b.inView(selected, "shop 50")

		before := b.box(selected)
		node.hear(roots("billing", 40)...)
		b.sees("#agent-count", "120 agents")
		if after := b.box(selected); after != before {
			t.Errorf("rows above have moved it from %v to %v", before, after)
		}

		// Unless the user has scrolled away.
		evaluate[int](b, `() => document.getElementById("tree").scrollTop = 60`)
		b.inView("#tree .name", "billing 02")
		node.hear(roots("admin", 10)...)
		b.sees("#agent-count", "130 agents")
		b.inView("#tree .name", "billing 02")
	})
}
