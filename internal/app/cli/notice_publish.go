package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/textfile"
	"github.com/lineage-node/lineage-node/internal/render/view"
)

func (a *app) noticePublish() *cobra.Command {
	request := api.PublishRequest{Prefix: true}
	var budget int
	var notBefore string
	command := &cobra.Command{
		Use: "publish [TEXT]", Args: cobra.MaximumNArgs(1),
		Short: "Store a notice for its recipient's next hook",
		Long: `Stores a notice. Name its recipient with --to, or with axes, all of which must match. Without TEXT,
or with -, the text is read from stdin. Secrets in it are redacted before it is stored.
It says what will happen: shown at the next step, woken, idle and not woken, or stopped.

With --as, a name is looked for in that agent's tree, then in its repository, then among all roots.`,
		Example: `  lineage-node notice publish "Leave cart.go to me" --to tests
  lineage-node notice publish "The build is fixed; go on" --to payments --wake
  lineage-node notice publish "The schema has changed" --to tree --as a3f9 --priority high
  git diff --stat | lineage-node notice publish --workspace ../shop-b --expires-in 2h`,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.To, "to", "", "the `recipient`: a name, an id or its beginning, user, or with --as: parent, children, siblings, tree")
	axisFlags(flags, &request.Recipient)
	flags.StringVar(&request.As, "as", "", "publish as this `agent`")
	flags.StringVar(&request.ReplyTo, "reply-to", "", "the `notice` that this answers; its publisher is the default recipient")
	flags.BoolVar(&request.Wake, "wake", false, "wake one idle recipient, or hold its stop; this takes setup --wake")
	flags.StringVar(&request.Audience, "audience", "", "first: one budget for all who match; each: one for every conversation (the default for a tree)")
	flags.BoolVar(&request.ExcludePublisher, "exclude-publisher", false, "leave out the conversation of --as")
	flags.StringVar(&request.Priority, "priority", "", "low, normal (the default) or high")
	flags.StringVar(&request.ExpiresIn, "expires-in", "", "how long it may wait, a `duration` such as 90s, 2h or 1d (default 1d)")
	flags.StringVar(&notBefore, "not-before", "", "hold it back for a duration, or until an RFC 3339 `time`")
	flags.IntVar(&budget, "retry-budget", 1, "how often it may be shown until it is acknowledged")
	flags.StringVar(&request.DedupeKey, "dedupe-key", "", "let an unfinished notice with this `key` and recipient stand in")
	flags.StringVar(&request.IdempotencyKey, "idempotency-key", "", "make a retry under this `key` return the first notice")
	flags.StringVar(&request.Machine, "machine", "", "the `id` of the machine on which --workspace lies (default this one)")
	command.RunE = onNotices(func(ctx context.Context, node *client.Client, args []string) (err error) {
		if request.Text, err = a.noticeText(args); err != nil {
			return err
		}
		if flags.Changed("retry-budget") {
			request.RetryBudget = &budget
		}
		if at, err := time.Parse(time.RFC3339, notBefore); err == nil {
			request.NotBefore = at
		} else {
			request.Delay = notBefore
		}
		reply, err := a.asWhoeverTypes(node).Publish(ctx, request)
		return a.printUnless(err, reply, func() { a.printPublished(reply) })
	})
	return command
}

func (a *app) noticeText(args []string) (text string, err error) {
	switch {
	case len(args) == 1 && args[0] != "-":
		text = args[0]
	case len(args) == 0 && isTerminal(a.stdin):
		return "", a.usage("give the notice's text, or pipe it in")
	default:
		text, err = textfile.ReadAll(a.stdin, 2*utf8.UTFMax*api.MaxNoticeChars)
		if errors.Is(err, textfile.ErrTooLong) {
			return "", api.Errorf(api.LimitExceeded, "text is longer than %d characters", api.MaxNoticeChars)
		} else if err != nil {
			return "", err
		}
		text = strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	}
	if !utf8.ValidString(text) {
		return "", api.Errorf(api.InvalidInput, "text is not UTF-8")
	}
	return text, nil
}

func (a *app) printPublished(reply api.PublishReply) {
	for _, n := range reply.All() {
		if reply.Deduped {
			a.printf("%s already stands for this notice, and is %s\n", n.ID, n.State)
		} else {
			a.printf("%s is %s for %s\n", n.ID, n.State, view.Addressee(n))
		}
		if i := slices.IndexFunc(reply.Forecasts, func(f api.Forecast) bool { return f.Notice == n.ID }); i >= 0 {
			a.printf("  %s\n", reply.Forecasts[i].Reason)
		}
	}
	for _, warning := range reply.Warnings {
		a.warnf("note: %s", warning)
	}
	a.warnOfRedaction(reply.Redacted)
}

func (a *app) warnOfRedaction(kinds []string) {
	if len(kinds) > 0 {
		a.warnf("note: secrets were redacted from the text: %s", strings.Join(kinds, ", "))
	}
}
