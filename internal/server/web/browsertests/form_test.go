//go:build browser

package browsertests

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// idleWithBell makes a root that has finished a turn and may be woken.
func (n *node) idleWithBell(name string) bell.Bell {
	hung := bell.Of(n.Config.Home, "claude", name)
	nodetest.Check(n.t, hung.Hang(bell.Address{}))
	for _, kind := range []events.Kind{events.TurnStart, events.TurnEnd} {
		h := root(name, "/work/shop")
		h.ID, h.Host, h.Event, h.Kind, h.ObservedAt = hosts.NewEventID(), "claude", "AnEvent", kind, events.TimeOf(n.clock.Now())
		h.Machine, h.Consent = n.Config.Home.Machine(), events.ConsentToRing
		nodetest.Check(n.t, n.Request(n.t.Context(), wire.SubjectForward, wire.Delivery{Hook: &h}, new(json.RawMessage)))
	}
	return hung
}

func TestTheFormSaysWhatWillHappenAndCanWake(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		shop := node.Session("shop").Spawn("", "a")
		node.idleWithBell("sleeper")
		b.open(node)
		b.click("#tree .name", "task a")
		b.inView("#forecast", "is shown it at its next step")
		shop.Send("SubagentStop", "a")
		b.inView("#forecast", "has stopped, and hears only if it is resumed")
		b.click("#reach label", "Its whole tree")
		b.inView("#forecast", "It wakes none")
		b.counts("#wake:disabled", 1)

		shop.Send("Stop", "")
		b.shortcut("a")
		b.press(kb.ArrowUp)
		b.inView("#forecast", "the user has not given consent")

		b.filter("sleeper")
		b.press(kb.Enter)
		b.inView("#forecast", "will not be woken: Wake is not ticked")
		b.click("#wake", "")
		b.inView("#forecast", "is idle, and will be woken")
		b.photograph("wake")
		if stored := node.notices(); len(stored) > 0 {
			t.Errorf("a forecast has stored %v", stored)
		}
		b.send("Main is green")
		b.inView("#sent", "Stored for sleeper")
		b.inView("#forecast", "has been rung")
	})
}

func TestASlowSendIsConfirmedUnderItsOwnAgent(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		node.Session("shop").Spawn("", "a", "b")
		line := node.line()
		b.visit(line.String())
		sendToAAndLeave := func(text string, then fault) {
			release := make(chan struct{})
			line.spoil("/notices", waitsFor(release, then))
			b.shortcut("a")
			b.press(kb.End, kb.ArrowUp)
			b.send(text)
			b.sees("#send", "Sending to task a")
			b.press(kb.Escape, kb.ArrowDown)
			b.sees("#send", "Send to task b")
			close(release)
		}

		sendToAAndLeave("first", nil)
		b.shortcut("n")
		b.write("for b")
		b.sees("#figures", "1 pending notice")
		b.seesOnly("#sent", "")
		b.press(kb.Escape, kb.ArrowUp)
		b.sees("#sent", "Stored for task a")
		b.hasDraft("")

		sendToAAndLeave("second", drops)
		b.inView("#alerts", "may not have been sent to task a")
		b.seesOnly("#sent", "")
		b.hasDraft("for b")
	})
}

func TestSendingAgainStoresOnce(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		node.Session("shop").Spawn("", "a", "b")
		line := node.line()
		b.visit(line.String())
		mend := line.spoil("/notices", losesTheReply)
		b.click("#tree .name", "task a")
		b.click("#reach label", "Its whole tree")
		b.send("rebase")
		b.inView("#sent", "It is safe to send it again")
		mend()

		b.press(kb.Escape, kb.ArrowDown)
		b.hasDraft("")
		b.press(kb.ArrowUp)
		b.hasDraft("rebase")
		b.shortcut("n")
		b.press("!", kb.Backspace)
		b.submit()
		b.sees("#sent", "Stored for tree of shop")
		if stored := node.notices(); len(stored) != 1 {
			t.Errorf("%d notices are stored", len(stored))
		}

		// Once it is known to be stored, the same words are another notice.
		b.write("rebase")
		b.submit()
		b.sees("#figures", "2 pending notices")
	})
}

func TestADraftOutlastsUpdatesAndARefusal(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		node.Session("shop").Spawn("", "a")
		b.open(node)
		b.click("#tree .name", "task a")
		b.shortcut("n")
		b.write("first half, ")
		node.Session("admin").Spawn("", "z") // sorts above, so every row moves
		b.sees("#figures", "4 live agents")
		tooMuch := strings.Repeat("x", api.MaxNoticeChars)
		b.write(tooMuch)
		b.inView("#forecast", "It would be refused: text is longer")
		b.submit()
		b.inView("#sent", "Not sent to task a")
		b.hasDraft("first half, " + tooMuch)
	})
}
