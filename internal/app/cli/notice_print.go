package cli

import (
	"cmp"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/render/view"
)

// printNotices prints whole notices, unless fetching them has failed.
func (a *app) printNotices(list []api.Notice, ifNone string, err error) error {
	return a.printUnless(err, api.Notices{Notices: list}, func() {
		if len(list) == 0 {
			a.printf("%s\n", ifNone)
		}
		for i, n := range list {
			if i > 0 {
				a.printf("\n")
			}
			a.printHeading(n)
			a.printText(n.Text)
		}
	})
}

func (a *app) printHeading(n api.Notice) {
	heading := n.ID + "  " + n.State + "  from " + api.OneLine(publisherOf(n)) + " to " + view.Addressee(n)
	if n.ReplyTo != "" {
		heading += ", in reply to " + api.OneLine(n.ReplyTo)
	}
	if n.Question {
		heading += ", a question"
	}
	a.printf("%s\n", heading)
}

// printText quotes, so that a notice's text cannot pass for this program's own output.
func (a *app) printText(text string) {
	a.printf("> %s\n", strings.ReplaceAll(safeLines(text), "\n", "\n> "))
}

func (a *app) printNotice(n api.Notice) {
	now := a.now()
	a.printHeading(n)
	a.printText(n.Text)
	a.table(func(row func(...string)) {
		row("priority", n.Priority)
		row("audience", n.Audience)
		if n.Wake {
			row("wake", "asked for")
		}
		if n.RetryBudget > 1 {
			row("retry budget", words.Number(n.RetryBudget))
		}
		row("published", words.Relative(n.CreatedAt, now))
		if !n.NotBefore.IsZero() {
			row("due", words.Relative(n.NotBefore, now))
		}
		if !n.FinishedAt.IsZero() {
			row("finished", words.Relative(n.FinishedAt, now))
		} else if !n.ExpiresAt.IsZero() {
			row("expires", words.Relative(n.ExpiresAt, now))
		}
		for _, r := range n.Receipts {
			row("receipt", view.Receipt(r, n.Names, now))
		}
	})
	if len(n.Replies) > 0 {
		a.printf("\nReplies\n")
	}
	for _, reply := range n.Replies {
		a.printHeading(reply)
		a.printText(reply.Text)
	}
}

func (a *app) printList(page api.Notices, withReceipts bool) {
	if len(page.Notices) == 0 {
		a.printf("No notices.\n")
		return
	}
	now := a.now()
	a.table(func(row func(...string)) {
		row("ID", "STATE", "AGE", "FROM", "TO", "TEXT")
		for _, n := range page.Notices {
			row(n.ID, n.State, words.Age(now.Sub(n.CreatedAt)), publisherOf(n), view.Addressee(n), excerpt(n.Text))
			for i := 0; withReceipts && i < len(n.Receipts); i++ {
				row("", "", "", "", "", "  "+view.Receipt(n.Receipts[i], n.Names, now))
			}
		}
	})
	if page.Next != "" {
		a.warnf("There are more: add --cursor %s", page.Next)
	}
}

func publisherOf(n api.Notice) string {
	p := n.Publisher
	switch p.Via {
	case api.ViaNode:
		return "the node"
	case api.ViaTerminal, api.ViaDashboard:
		return p.Actor + " at the " + p.Via
	}
	return cmp.Or(p.Plugin, view.Called(p.Conversation, cmp.Or(n.Names[p.Conversation], p.Label)), p.Actor, "unknown")
}

func excerpt(text string) string {
	const length = 60
	line := strings.Join(strings.Fields(text), " ")
	if runes := []rune(line); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return line
}
