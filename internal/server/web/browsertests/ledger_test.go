//go:build browser

package browsertests

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func TestATreeNoticeIsPendingUntilAllHaveSeenIt(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		shop := node.Session("shop").Spawn("", "a", "b", "c")
		node.Post(api.PublishRequest{As: "shop", To: "tree", Text: "rebase"})
		shop.Work("a")
		b.open(node)
		b.pane("Ledger")
		b.sees("#figures", "1 pending notice")
		b.inView("#ledger .reach", "1 of 4 shown")
		b.inView("#ledger .state", "pending")
		b.holds(`() => document.querySelectorAll(".arrow.pending").length === 3 && document.querySelectorAll(".arrow.attempted").length === 1`)
		b.click("#ledger .row", "")
		b.counts(".candidates li", 4)
		b.sees(".candidates .reached", "task a")

		shop.Work("")
		shop.Work("b")
		shop.Send("SubagentStop", "c")
		b.sees("#figures", "0 pending notices")
		b.seesOnly("#ledger .reach", "3 of 4 shown")

		shop.Spawn("", "late")
		b.sees("#ledger .reach", "of 5 shown")
	})
}

// postMany publishes side by side, so that the notices share their appends.
func postMany(n *node, count int, request func(i int) api.PublishRequest) {
	var posting sync.WaitGroup
	for first := range 20 {
		posting.Go(func() {
			for i := first; i < count; i += 20 {
				n.Post(request(i))
			}
		})
	}
	posting.Wait()
}

func TestOpenNoticesOutlastAThousandOthers(t *testing.T) {
	t.Parallel()
	node := startNode(t)
	node.Post(api.PublishRequest{To: "asleep", Text: "still open"})
	_, err := node.Withdraw(t.Context(), api.NoticeRequest{ID: node.Post(api.PublishRequest{To: "asleep", Text: "taken back"})})
	nodetest.Check(t, err)
	node.Session("shop").Work("")
	for range 2 {
		postMany(node, 550, func(i int) api.PublishRequest { return api.PublishRequest{To: "shop", Text: fmt.Sprint("done ", i)} })
		_, err := node.Admit(t.Context(), api.AdmitRequest{Caller: api.Caller{As: "shop"}})
		nodetest.Check(t, err)
	}
	tabs := inAllWindows(t, node.link().String())
	for _, b := range tabs {
		b.sees("#figures", "1 pending notice")
		b.shortcut("l")
		b.seesOnly("#notice-count", "1,001 notices, and 101 older")
		b.press(kb.End)
		b.inView("#ledger .text", "still open")
		b.do(chromedp.Focus(chromedp.CSS("#notice-state")))
		b.press(kb.End, kb.ArrowUp)
		b.seesOnly("#ledger .text", "taken back")
	}
	postMany(node, 1200, func(i int) api.PublishRequest { return api.PublishRequest{To: fmt.Sprint("asleep-", i), Text: "open"} })
	for _, b := range tabs {
		b.sees("#figures", "1,201 pending notices")
	}
}

func TestRepliesMakeAThreadWithAReplyBox(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		shop := node.Session("shop").Spawn("", "a", "b")
		first := node.Post(api.PublishRequest{As: "a", To: "b", Text: "Is cart.go yours?"})
		node.Post(api.PublishRequest{To: "shop", Text: "unrelated"})
		second := node.Post(api.PublishRequest{As: "b", ReplyTo: first, Text: "Until noon."})
		b.open(node)
		b.pane("Ledger")
		b.seesOnly("#ledger .text", "Is cart.go yours?", "Until noon.", "unrelated")
		b.seesOnly("#ledger .reply .text", "Until noon.")

		b.click("#ledger .row", "Until noon.")
		b.seesOnly("#details blockquote", "Is cart.go yours?", "Until noon.")
		b.seesOnly(".candidates button", "task a") // and no other member of its tree
		b.shortcut("n")
		b.write("Make it ")
		node.Post(api.PublishRequest{As: "a", ReplyTo: second, Text: "Fine."})
		b.sees("#details blockquote", "Fine.")
		b.write("eleven.")
		b.inView("#send", "Reply to task b")
		b.submit()
		b.seesOnly("#ledger .reply .text", "Until noon.", "Fine.", "Make it eleven.")
		b.photograph("thread")
		if forA, forB := shop.Work("a"), shop.Work("b"); strings.Contains(forA, "eleven") || !strings.Contains(forB, "> Make it eleven.") {
			t.Errorf("a was shown %q and b %q", forA, forB)
		}

		// A reply to one's own notice goes to its recipient again.
		b.click("#ledger .row", "eleven")
		b.inView("#send", "Send to task b")
	})
}

func TestAFailedWithdrawalIsSaidUntilItIsOutdated(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		shop := node.Session("shop").Spawn("", "a")
		id := node.Post(api.PublishRequest{To: "a", Text: "rebase"})
		line := node.line()
		b.visit(line.String())
		b.pane("Ledger")
		b.click("#ledger .row", "")
		mend := line.spoil("/withdraw", drops)
		b.click("#details button", "withdraw it")
		const failure = " may not have been withdrawn: the node did not answer."
		b.inView("#alerts", id+failure)

		shop.Spawn("", "b")
		b.sees("#figures", "3 live agents")
		b.inView("#alerts", id+failure)
		b.sees("#details blockquote", "rebase")
		b.photograph("withdrawal")

		mend()
		b.click("#details button", "withdraw it")
		b.seesOnly("#ledger .state", "withdrawn")
		b.counts("#alerts p", 0)
	})
}
