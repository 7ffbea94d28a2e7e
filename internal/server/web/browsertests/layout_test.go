//go:build browser

package browsertests

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
)

const (
	namesAreWhole = `() => all("#tree .name").length > 0 && all("#tree .name").every((e) => e.scrollWidth <= e.clientWidth)`
	fitsTheWindow = `() => document.documentElement.scrollWidth <= innerWidth && document.documentElement.scrollHeight <= innerHeight`
)

func TestNamesComeBeforeTheTimeline(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		billing := root("billing@main", "/work/billing")
		beta := child(billing, "Change beta")
		waiting := child(beta, "Handle one part")
		asks := waiting
		asks.Kind = events.Permission
		node.hear(billing, beta, waiting, asks, child(billing, "migrate the orders table"))
		b.open(node)
		b.click("#tree .name", "Change beta")
		b.holds(namesAreWhole)
		b.holds(`() => all("#tree .who")[0].offsetWidth >= 0.45 * document.getElementById("tree").offsetWidth`)
		b.holds(fitsTheWindow)
	})
}

func TestANoticesDetailsOpenInView(t *testing.T) {
	t.Parallel()
	node := startNode(t)
	node.hear(roots("shop", 30)...)
	for i := range 30 {
		node.Post(api.PublishRequest{To: "shop 00", Text: fmt.Sprintf("notice %02d", i)})
	}
	between := newTab(t, size{960, 700})
	between.open(node)
	for _, b := range append(inAllWindows(t, node.link().String()), between) {
		b.shortcut("l")
		b.press(kb.End)
		b.inView("#details blockquote", "notice 00")
		b.inView(`#ledger [aria-selected="true"]`, "notice 00")
		b.inView("#send", "shop 00")
		b.holds(fitsTheWindow)
		b.click("#close", "")
		b.counts("#details blockquote", 0)
	}
}

func TestTheSliderHoldsStillUnderThePointer(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		node.hear(roots("shop", 30)...)
		b.open(node)
		slider := b.box("#slider")
		mouse := func(event input.DispatchMouseEventType, share float64) {
			b.do(chromedp.MouseEvent(event, slider.X+share*slider.Width, slider.Y+slider.Height/2, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		}
		position := func() string { return evaluate[string](b, `() => document.getElementById("slider").value`) }
		mouse(chromedp.MousePressed, 0.6)
		b.sees("#moment", ":")
		held := position()
		node.hear(roots("admin", 30)...)
		node.Session("late").Send("PermissionRequest", "")
		b.titled("(1) lineage-node")
		mouse(chromedp.MouseMoved, 0.601)
		b.seesOnly("#live", "Back to live")
		if now := b.box("#slider"); now != slider || position() != held {
			t.Errorf("it was %v at position %s, and is %v at %s", slider, held, now, position())
		}
		mouse(chromedp.MouseMoved, 1)
		mouse(chromedp.MouseReleased, 1)
		b.seesOnly("#live", "Live")
		if now := b.box("#slider"); now != slider {
			t.Errorf("it was %v, and is %v", slider, now)
		}
	})
}
