//go:build browser

package browsertests

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func TestWhatNeedsYouComesFirstAndOldestFirst(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		shop, admin := node.Session("shop").Spawn("", "a"), node.Session("admin")
		b.open(node)
		b.sees("#needs", "Nothing waits for you")
		b.titled("lineage-node")

		shop.Send("PermissionRequest", "a")
		node.clock.Jump(time.Minute)
		message := node.Post(api.PublishRequest{As: "shop", To: api.ToUser, Text: "The tests pass."})
		node.clock.Jump(time.Minute)
		admin.Send("StopFailure", "")
		node.clock.Jump(time.Minute)
		question := shop.Payload("PermissionRequest", "")
		question.Tool = "AskUserQuestion"
		shop.Deliver(question)
		b.seesOnly(".need .kind", "permission", "message", "failed", "question")
		b.seesOnly(".need .name", "task a", "shop", "admin", "shop")
		b.sees(".need time", "3 min | 2 min | 1 min")
		b.titled("(4) lineage-node")
		b.inView(".need", "question")
		b.holds(`() => all("main > *").every((e) => e.getBoundingClientRect().top >= all("#needs")[0].getBoundingClientRect().top)`)
		b.photograph("needs")

		b.click(".read", "")
		b.titled("(3) lineage-node")
		if state := node.State(message); state != api.NoticeAcknowledged {
			t.Errorf("the message is %s", state)
		}

		// It is found in a folded tree, behind a filter, and from the past.
		b.click("#tree .group", "shop")
		b.sees("#tree .group .tag", "2 need you")
		b.filter("admin")
		b.lists("admin", "admin")
		b.press(kb.Tab)
		b.shortcut("[")
		b.sees("#needs-count", "at present")
		b.shortcut("y")
		b.press(kb.Enter)
		b.inView(selected, "task a")
		b.seesOnly("#live", "Live")

		shop.Send("SubagentStop", "a")
		b.titled("(2) lineage-node")
	})
}

func TestAnsweringAQuestionTakesItOffTheList(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		shop := node.Session("shop").Spawn("", "a")
		question := node.Post(api.PublishRequest{As: "a", To: api.ToUser, Text: "Which table?", Question: true})
		b.open(node)
		b.click(".need", "Which table?")
		b.inView("#details blockquote", "Which table?")
		b.inView("#send", "Reply to task a")
		b.counts("#wake:checked", 1)
		b.send("orders")
		b.seesOnly("#details blockquote", "Which table?", "orders")
		b.titled("lineage-node")
		nodetest.Eventually(t, "the question is read", func() bool { return node.State(question) == api.NoticeAcknowledged })
		if shown := shop.Work("a"); !strings.Contains(shown, "> orders") {
			t.Errorf("the asker is shown %q", shown)
		}
	})
}

// noteNotifications keeps the real constructor, and lists the notifications that are open.
const noteNotifications = `globalThis.notified = [];
globalThis.Notification = class extends Notification {
	constructor(title, options) { super(title, options); notified.push(title); }
	close() { super.close(); notified.splice(notified.indexOf(this.title), 1); }
};`

func (b tab) permit(setting browser.PermissionSetting) {
	b.t.Helper()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: setting, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	})
	nodetest.Check(b.t, err)
}

func (b tab) minimise() {
	b.t.Helper()
	window, err := chromedp.Call(b.ctx, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	nodetest.Check(b.t, err)
	_, err = chromedp.CallBrowser(b.ctx, browser.SetWindowBounds, browser.SetWindowBoundsParams{
		WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: browser.WindowStateMinimized},
	})
	nodetest.Check(b.t, err)
	b.holds(`() => document.hidden`)
}

func TestANotificationIsOptInAndComesWhileTheTabIsHidden(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		notified := func(titles string) { b.holds(`(titles) => notified.join() === titles`, titles) }
		b.prepare(noteNotifications)
		b.permit(browser.PermissionSettingDenied)
		b.open(node)
		b.click("#notify", "")
		b.sees("#alerts", "does not let this page notify you")

		b.permit(browser.PermissionSettingGranted)
		node.Session("unasked").Send("PermissionRequest", "")
		b.titled("(1) lineage-node")
		notified("")

		b.click("#notify", "")
		b.counts(`#notify[aria-checked="true"]`, 1)
		b.minimise()
		shop := node.Session("shop")
		shop.Send("PermissionRequest", "")
		notified("shop needs you")
		b.titled("(2) lineage-node")
		shop.Send("Stop", "")
		notified("")
	})
}
