package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

func (a *app) noticeAsk() *cobra.Command {
	request := api.PublishRequest{Prefix: true}
	var timeout string
	command := &cobra.Command{
		Use: "ask [TEXT]", Args: cobra.MaximumNArgs(1),
		Short: "Put a question to one agent, and print its reply",
		Long: `Publishes a waking notice and waits for the reply to it, which is then not shown again. It exits 1
as soon as no reply is to be expected, or when time runs out, and says why. A reply that comes later
is an ordinary notice. Without TEXT, or with -, the text is read from stdin.`,
		Example: `  lineage-node notice ask "Which table holds the orders?" --to payments
  lineage-node notice ask "May I drop the column?" --to user --as a3f9 --timeout 10m`,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.To, "to", "", "the `recipient`: a name, an id or its beginning, user, or with --as: parent")
	flags.StringVar(&request.As, "as", "", "ask as this `agent`")
	flags.StringVar(&request.ReplyTo, "reply-to", "", "the `notice` whose publisher is asked back")
	// The default ends before the two minutes that a host gives a shell command.
	flags.StringVar(&timeout, "timeout", "100s", "give up after this `duration`")
	flags.StringVar(&request.Priority, "priority", "", "low, normal (the default) or high")
	flags.StringVar(&request.ExpiresIn, "expires-in", "", "how long the question may wait, a `duration` such as 90s, 2h or 1d (default 1d)")
	flags.StringVar(&request.IdempotencyKey, "idempotency-key", "", "make a retry under this `key` wait for the first question's reply")
	command.RunE = onNotices(func(ctx context.Context, node *client.Client, args []string) error {
		limit, err := parseTimeout(timeout)
		if err != nil {
			return err
		}
		if request.To == "" && request.ReplyTo == "" {
			return a.usage("say whom to ask, with --to")
		}
		request.Text, err = a.noticeText(args)
		if err != nil {
			return err
		}
		result, err := a.asWhoeverTypes(node).Ask(ctx, request, limit)
		if errors.Is(err, context.Canceled) {
			return errors.New("the wait was interrupted; a reply will come as a notice")
		}
		a.warnOfRedaction(result.Redacted)
		return a.printUnless(err, result, func() {
			a.printHeading(*result.Reply)
			a.printText(result.Reply.Text)
		})
	})
	return command
}

// asWhoeverTypes marks notices as a person's if this runs at a terminal that is no agent's.
func (a *app) asWhoeverTypes(node *client.Client) *client.Client {
	if hosts.InsideAgent() || !slices.ContainsFunc([]any{a.stdin, a.stdout, a.stderr}, isTerminal) {
		return node
	}
	return node.ForPerson(api.ViaTerminal)
}
