package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/render/view"
)

func (a *app) noticeList() *cobra.Command {
	filter := api.ListRequest{Prefix: true}
	var as string
	command := &cobra.Command{
		Use: "list", Args: cobra.NoArgs,
		Short: "List notices in the order of publication",
		Example: `  lineage-node notice list --state pending
  lineage-node notice list --publisher a3f9     # one agent's own, with each recipient's receipt
  lineage-node notice list --limit 20`,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&filter.State, "state", "", "only pending, attempted, acknowledged, expired, withdrawn or unavailable ones")
	flags.StringVar(&filter.Publisher, "publisher", "", "only those of this `agent`, actor or plugin")
	flags.StringVar(&as, "as", "", "the same as --publisher `agent`")
	axisFlags(flags, &filter.Recipient)
	flags.IntVar(&filter.Limit, "limit", 0, "print one page of at most this many")
	flags.StringVar(&filter.Cursor, "cursor", "", "go on from the `next` of a page")
	historyFlags(command, &filter.At, &filter.When)
	command.RunE = a.readingNotices(func(ctx context.Context, node reader, _ []string) (err error) {
		var page api.Notices
		filter.Publisher = cmp.Or(filter.Publisher, as)
		if filter.Limit != 0 {
			page, err = node.ListPage(ctx, filter)
		} else {
			page.Notices, err = node.List(ctx, filter)
		}
		return a.printUnless(err, page, func() { a.printList(page, filter.Publisher != "") })
	})
	return command
}

func (a *app) noticeShow() *cobra.Command {
	var request api.NoticeRequest
	command := &cobra.Command{
		Use: "show ID", Args: cobra.ExactArgs(1),
		Short:   "Print one notice with its receipts and replies",
		Example: `  lineage-node notice show n-3fa9`,
		RunE: a.readingNotices(func(ctx context.Context, node reader, args []string) error {
			request.ID, request.Prefix = args[0], true
			n, err := node.Show(ctx, request)
			return a.printUnless(err, api.NoticeReply{Notice: n}, func() { a.printNotice(n) })
		}),
	}
	historyFlags(command, &request.At, &request.When)
	return command
}

func (a *app) noticeWithdraw() *cobra.Command {
	return &cobra.Command{
		Use: "withdraw ID", Args: cobra.ExactArgs(1),
		Short:   "Keep a notice from reaching anyone else",
		Example: `  lineage-node notice withdraw n-3fa9`,
		RunE:    a.onNotice(new(api.NoticeRequest), (*client.Client).Withdraw, a.printWithdrawn),
	}
}

func (a *app) printWithdrawn(n api.Notice) {
	switch {
	case n.State != api.NoticeWithdrawn:
		a.printf("%s was already %s, and stays so\n", n.ID, n.State)
	case len(n.Receipts) > 0:
		a.printf("%s is withdrawn, but had already reached %s\n", n.ID, words.Count(len(n.Receipts), "recipient"))
	default:
		a.printf("%s is withdrawn\n", n.ID)
	}
}

func (a *app) noticeWhy() *cobra.Command {
	request := api.NoticeRequest{Caller: api.Caller{Prefix: true}}
	command := &cobra.Command{
		Use: "why ID", Args: cobra.ExactArgs(1),
		Short: "Explain whom a notice has reached, and what holds it back from the others",
		Example: `  lineage-node notice why n-3fa9
  lineage-node notice why n-3fa9 --as a3f9      # ask about one agent`,
		RunE: a.readingNotices(func(ctx context.Context, node reader, args []string) error {
			request.ID = args[0]
			why, err := node.Why(ctx, request)
			return a.printUnless(err, why, func() { a.printWhy(why) })
		}),
	}
	command.Flags().StringVar(&request.As, "as", "", "ask about this `agent` alone")
	historyFlags(command, &request.At, &request.When)
	return command
}

func (a *app) printWhy(why api.Why) {
	a.printHeading(why.Notice)
	a.printf("%s\n\nHistory\n", why.Summary)
	a.table(func(row func(...string)) {
		for _, step := range why.History {
			row("  "+step.At.Local().Format(time.DateTime), step.Event, view.Called(step.Conversation, why.Notice.Names[step.Conversation]))
		}
	})
	if len(why.Candidates) > 0 {
		a.printf("\nAgents\n")
	}
	a.table(func(row func(...string)) {
		for _, c := range why.Candidates {
			row("  "+view.Called(c.Conversation, cmp.Or(c.Name, c.Label)), c.Reason)
		}
	})
	if why.More > 0 {
		a.printf("  and %s more; --as asks about one\n", words.Number(why.More))
	}
}

func (a *app) noticeWatch() *cobra.Command {
	var after uint64
	command := &cobra.Command{
		Use: "watch", Args: cobra.NoArgs,
		Short: "Print each change to the notices as it happens",
		Example: `  lineage-node notice watch
  lineage-node notice watch --after 1200 --json  # resume without a gap`,
	}
	command.Flags().Uint64Var(&after, "after", 0, "begin after this `position` of the journal (default now)")
	command.RunE = onNotices(func(ctx context.Context, node *client.Client, _ []string) error {
		request := api.WatchRequest{Notices: true}
		if command.Flags().Changed("after") {
			request.After = &after
		}
		return a.watch(ctx, node, request)
	})
	return command
}

func (a *app) noticeThread() *cobra.Command {
	request := api.NoticeRequest{Caller: api.Caller{Prefix: true}}
	command := &cobra.Command{
		Use: "thread ID", Args: cobra.ExactArgs(1),
		Short:   "Print a notice with all that replies tie to it, oldest first",
		Example: `  lineage-node notice thread n-3fa9`,
		RunE: a.readingNotices(func(ctx context.Context, node reader, args []string) error {
			request.ID = args[0]
			thread, err := node.Thread(ctx, request)
			return a.printNotices(thread, "", err)
		}),
	}
	historyFlags(command, &request.At, &request.When)
	return command
}
