//go:build browser

package browsertests

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
)

func TestThousandsOfAgentsStayUsable(t *testing.T) {
	t.Parallel()
	node := startNode(t)
	var all []events.Hook
	for tree := range 125 {
		parent := root(fmt.Sprintf("root %03d", tree), fmt.Sprintf("/work/project-%02d", tree/5))
		all = append(all, parent)
		for i := range 19 {
			all = append(all, child(parent, fmt.Sprintf("task %03d-%02d", tree, i)))
		}
	}
	node.hear(all...)
	postMany(node, 50, func(i int) api.PublishRequest {
		return api.PublishRequest{As: fmt.Sprintf("root %03d", 25+i), To: "tree", Text: "rebase"}
	})
	b := newTab(t, widest)
	b.open(node)
	b.sees("#figures", "2,500 live agents")
	b.sees("#agent-count", "The latest 2,000 of 2,500 agents")
	b.photograph("crowd")

	// What a redraw costs follows from the size of the document, which a busy machine cannot change.
	if elements := evaluate[int](b, `() => document.querySelectorAll("*").length`); elements > 2000 {
		t.Errorf("the page has %d elements", elements)
	}
	b.press("a", kb.End)
	b.inView(selected, "task 124-18")
	b.filter("003-07")
	b.lists("project-00", "root 003", "task 003-07")
	node.hear(child(all[0], "late 003-07"))
	b.sees("#tree .name", "late 003-07")
}
