//go:build browser

package browsertests

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/web"
)

func (b tab) isCutOff(advice string) {
	b.t.Helper()
	b.inView("#problem", advice)
	b.sees("#problem", "What you see is from")
	b.seesOnly("#verdict", "Journal unknown")
	b.sees("#needs", "Not known while the node is away")
	b.titled("No answer · lineage-node")
}

func TestAHungNodeIsNotLive(t *testing.T) {
	t.Parallel()
	node := startNode(t)
	node.Session("shop").Spawn("", "a")
	line := node.line()
	tabs := inAllWindows(t, line.String())
	inThePast := newTab(t, widest)
	inThePast.visit(line.String())
	inThePast.shortcut("[")
	inThePast.sees("#moment", ":")

	mend := line.spoil("", hangs)
	node.Session("admin").Work("") // which ends the requests under way
	for _, b := range tabs {
		b.seesOnly("#live", "No answer")
		b.isCutOff("It may be hung")
		b.photograph("hung")
	}
	inThePast.isCutOff("It may be hung")
	mend()
	for _, b := range tabs {
		b.seesOnly("#live", "Live")
		b.counts("#problem", 0)
	}
}

func TestANodeThatIsElsewhereIsNotWaitedForInSilence(t *testing.T) {
	t.Parallel()
	node := startNode(t)
	nodetest.Check(t, node.Config.Home.NoteVerification(api.Verification{Verdict: api.Match, At: time.Now(), Detail: "the chain alone"}))
	address := strings.TrimPrefix(node.link().Base, "http://")
	line := node.line()
	tabs := inAllWindows(t, line.String())

	node.Stop()
	for _, b := range tabs {
		b.isCutOff("It has stopped, cannot start, or has moved to another port. lineage-node open")
		b.seesOnly("#live", "No answer")
		b.photograph("gone")
	}

	// Another program has the port.
	var asked atomic.Int64
	mend := line.spoil("", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.NotFound(w, r)
		asked.Add(1)
	})
	nodetest.Eventually(t, "the tabs have tried again", func() bool { return int(asked.Load()) >= 2*len(tabs) })
	tabs[0].isCutOff("moved to another port")
	mend()

	// The node answers, but only that it cannot.
	mend = line.spoil("", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, `{"error": {"code": "corrupt", "message": "the journal has a gap"}}`, http.StatusInternalServerError)
	})
	for _, b := range tabs {
		b.isCutOff("The journal has a gap.")
		b.seesOnly("#live", "Not ready")
	}
	mend()

	node.Config.HTTPAddr = address
	node.Restart()
	node.Session("shop").Work("")
	for _, b := range tabs {
		b.lists("shop", "shop")
		b.counts("#problem", 0)
	}
}

func TestAWrongLinkDoesNotReplaceTheToken(t *testing.T) {
	atEachWidth(t, func(_ *testing.T, b tab, node *node) {
		good := node.link()
		wrong := web.Link{Base: good.Base, Token: web.Token("another password")}
		b.do(chromedp.Navigate(wrong.String()))
		b.inView("#locked", "lineage-node open")
		b.counts("main", 0)
		b.visit(good.String())

		second := b.another()
		second.visit(wrong.String())
		second.do(chromedp.Reload())
		second.sees("#figures", "0 live agents")
		second.holds(`(token) => localStorage.getItem("lineage.token") === token && !location.hash`, good.Token)
		node.Session("shop").Send("PermissionRequest", "")
		b.titled("(1) lineage-node")
	})
}

// blockStorage does what the browser does where the user has blocked site data.
const blockStorage = `for (const name of ["localStorage", "sessionStorage"]) {
	Object.defineProperty(window, name, { get() { throw new DOMException("Access is denied for this document.", "SecurityError"); } });
}`

func TestThePageWorksWithStorageBlocked(t *testing.T) {
	atEachWidth(t, func(t *testing.T, b tab, node *node) {
		const background = `() => getComputedStyle(document.body).backgroundColor`
		node.Session("shop").Work("")
		b.prepare(blockStorage)
		b.open(node)
		before := evaluate[string](b, background)
		b.shortcut("t")
		b.do(chromedp.Reload())
		b.lists("shop", "shop")
		if evaluate[string](b, background) == before {
			t.Error("the other theme has the same background, or did not last")
		}
	})
}

func TestATicketOpensThePageOnce(t *testing.T) {
	t.Parallel()
	address, err := startNode(t).link().Once(t.Context())
	nodetest.Check(t, err)

	first := newTab(t, widest)
	first.visit(address)
	first.holds(`() => !location.hash`)

	second := newTab(t, widest)
	second.do(chromedp.Navigate(address))
	second.sees("#locked", "lineage-node open")
	second.counts("main", 0)
}
