//go:build browser

package browsertests

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/internal/nodetest"
)

const selected = `#tree [aria-selected="true"] .name`

// tab is a page in Chromium. An exception or a breach of the content policy fails its test.
type tab struct {
	ctx context.Context
	t   *testing.T
	size
}

// newTab has a profile of its own.
func newTab(t *testing.T, window size) tab {
	t.Helper()
	return openTab(t, chromium, window, chromedp.WithNewBrowserContext())
}

// another opens a tab in the same profile.
func (b tab) another() tab { return openTab(b.t, b.ctx, b.size) }

func openTab(t *testing.T, parent context.Context, window size, options ...chromedp.ContextOption) tab { //nolint:revive // t comes first in tests
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range messages {
			if err != nil {
				return
			} else if m.Source != "network" { // a refused request is for the test to judge
				t.Errorf("the page logged: %s", m)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-read })
	b := tab{ctx, t, window}
	b.do(chromedp.EmulateViewport(window.width, window.height))
	return b
}

// visit waits until the page has its first picture.
func (b tab) visit(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
	b.sees("#figures", "live agent")
}

func (b tab) open(n *node) {
	b.t.Helper()
	b.visit(n.link().String())
}

// prepare has a script run before those of each page.
func (b tab) prepare(script string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	nodetest.Check(b.t, err)
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(steps...))
}

func run[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	nodetest.Check(b.t, err)
	return result
}

// inPage defines all, which gives the rendered elements that a selector matches.
const inPage = `const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility({ visibilityProperty: true }));`

// evaluate calls a function of the page.
func evaluate[T any](b tab, function string, args ...any) T {
	b.t.Helper()
	encoded, err := json.Marshal(append([]any{}, args...))
	nodetest.Check(b.t, err)
	return run(b, chromedp.Evaluate[T](fmt.Sprintf("{ %s (%s)(...%s) }", inPage, function, encoded), chromedp.EvalAwaitPromise))
}

// press presses named keys, such as [kb.Enter].
func (b tab) press(keys ...string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// shortcut presses a character's key as a keyboard does. chromedp would type it even after the page has
// prevented that.
func (b tab) shortcut(key string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key})
	nodetest.Check(b.t, err)
}

// write puts a text where the cursor is.
func (b tab) write(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	nodetest.Check(b.t, err)
}

func (b tab) filter(text string) {
	b.t.Helper()
	evaluate[bool](b, `() => !document.activeElement.blur()`)
	b.shortcut("/")
	b.write(text)
}

// send writes in the form and submits it.
func (b tab) send(text string) {
	b.t.Helper()
	b.counts("#composer", 1)
	b.shortcut("n")
	b.write(text)
	b.submit()
}

func (b tab) submit() {
	b.t.Helper()
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
}

type box struct{ X, Y, Width, Height float64 }

func (b tab) box(selector string) box {
	b.t.Helper()
	return evaluate[box](b, `(selector) => { const { x, y, width, height } = all(selector)[0].getBoundingClientRect(); return { X: x, Y: y, Width: width, Height: height }; }`, selector)
}

// middleOf gives the middle of the first element that has a text, unless that is covered or out of view.
const middleOf = `(selector, text, scrolls) => {
	const element = all(selector).find((e) => e.textContent.includes(text));
	if (scrolls) element?.scrollIntoView({ block: "nearest" });
	const { x = 0, y = 0, width = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
	const middle = [x + width / 2, y + height / 2];
	return element?.contains(document.elementFromPoint(...middle)) ? middle : [];
}`

func (b tab) middle(selector, text string, scrolls bool) (point []float64) {
	b.t.Helper()
	b.until(func() string {
		point = evaluate[[]float64](b, middleOf, selector, text, scrolls)
		return unless(len(point) == 2, "%s with %q is not in view; there are %q", selector, text, b.texts(selector))
	})
	return point
}

// inView waits until the user can see an element without scrolling.
func (b tab) inView(selector, text string) {
	b.t.Helper()
	b.middle(selector, text, false)
}

// click clicks with the mouse on the first element that has a text.
func (b tab) click(selector, text string, options ...chromedp.MouseOption) {
	b.t.Helper()
	point := b.middle(selector, text, true)
	b.do(chromedp.MouseClickXY(point[0], point[1], options...))
}

// pane shows the pane with that title, where the panes take turns.
func (b tab) pane(title string) {
	b.t.Helper()
	if len(b.texts("#panes")) > 0 {
		b.click("#panes button", title)
	}
}

// texts gives the text of each rendered element that a selector matches.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, `(selector) => all(selector).map((e) => e.textContent)`, selector)
}

func unless(holds bool, format string, args ...any) (complaint string) {
	if holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// until waits until there is no complaint.
func (b tab) until(complaint func() string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(40 * time.Millisecond) {
		last := complaint()
		if last == "" {
			return
		}
		if time.Now().After(deadline) {
			b.photograph("failed-" + strings.Split(b.t.Name(), "/")[0])
			b.t.Fatalf("at %d px: %s", b.width, last)
		}
	}
}

// holds waits until a function of the page returns true.
func (b tab) holds(function string, args ...any) {
	b.t.Helper()
	b.until(func() string {
		return unless(evaluate[bool](b, function, args...), "it is not so that %s for %v", function, args)
	})
}

// sees waits until the elements show a text. Their texts are joined by " | ".
func (b tab) sees(selector, want string) {
	b.t.Helper()
	b.until(func() string {
		texts := b.texts(selector)
		return unless(strings.Contains(strings.Join(texts, " | "), want), "%s should show %q, but shows %.300q", selector, want, texts)
	})
}

// seesOnly waits until the elements have exactly these texts.
func (b tab) seesOnly(selector string, want ...string) {
	b.t.Helper()
	b.until(func() string {
		texts := b.texts(selector)
		return unless(slices.Equal(texts, want), "%s should be %q, but is %.300q", selector, want, texts)
	})
}

func (b tab) counts(selector string, want int) {
	b.t.Helper()
	b.until(func() string {
		texts := b.texts(selector)
		return unless(len(texts) == want, "%s should be %d elements, but is %.300q", selector, want, texts)
	})
}

// lists waits until the tree has exactly these rows.
func (b tab) lists(want ...string) {
	b.t.Helper()
	b.seesOnly("#tree .name", want...)
}

func (b tab) titled(want string) {
	b.t.Helper()
	b.holds(`(want) => document.title === want`, want)
}

func (b tab) hasDraft(want string) {
	b.t.Helper()
	b.holds(`(want) => document.getElementById("text").value === want`, want)
}

// photograph saves the page in the folder that LINEAGE_SCREENSHOTS names, if it is set.
func (b tab) photograph(name string) {
	b.t.Helper()
	if dir := os.Getenv("LINEAGE_SCREENSHOTS"); dir != "" {
		nodetest.WriteFile(b.t, filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, b.width)), string(run(b, chromedp.CaptureScreenshot())))
	}
}
