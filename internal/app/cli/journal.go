package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/app/process"
	"github.com/lineage-node/lineage-node/internal/history/export"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// listing is one run of the journal command.
type listing struct {
	*app
	conversation, notice string
	types                []string
	after                uint64
	limit                int
	follow               bool

	fold   *projections.Fold
	listed int
}

func (a *app) journalCommand() *cobra.Command {
	l := &listing{app: a}
	command := &cobra.Command{
		Use: "journal [FILE]", GroupID: groupJournal, Args: cobra.MaximumNArgs(1),
		Short: "List or follow the journal's records",
		Long: `Lists the records of the running node, the stopped home or an export, each with its outcome.
Checkpoints are listed only with --type checkpoint. With --follow and --json, each record is a line.`,
		Example: `  lineage-node journal --conversation a3f9
  lineage-node journal --notice n-3fa9
  lineage-node journal --type rejected --follow`,
		RunE: func(command *cobra.Command, args []string) error { return l.run(command.Context(), args) },
	}
	flags := command.Flags()
	flags.StringVar(&l.conversation, "conversation", "", "only records about the conversation with this `id`, or its beginning")
	flags.StringVar(&l.notice, "notice", "", "only records about the notice with this `id`, or its beginning")
	flags.StringSliceVar(&l.types, "type", nil, "only records of these `types`: "+strings.Join(events.Types(), ", "))
	flags.Uint64Var(&l.after, "after", 0, "only records after this `position`")
	flags.IntVar(&l.limit, "limit", 0, "stop after this many")
	flags.BoolVarP(&l.follow, "follow", "f", false, "go on to print each new record")
	return command
}

func (l *listing) run(ctx context.Context, args []string) error {
	for _, name := range l.types {
		if !slices.Contains(events.Types(), name) {
			return api.Errorf(api.InvalidInput, "--type %q is none of %s", name, strings.Join(events.Types(), ", "))
		}
	}
	l.completeIDs(ctx, args)
	from, done, err := l.openJournal(ctx, args, false)
	if err != nil {
		return err
	}
	defer done()
	node, stored := from.(*source.Stored)
	if l.follow && (!stored || node.Await == nil) {
		return api.Errorf(api.Unavailable, "--follow needs a running node")
	}
	if stored && l.after > 0 {
		node.SkipTo(ctx, l.after)
	}
	if l.fold, err = from.Outline().Fold(migrations.Rules()); err != nil {
		return err
	}
	err = source.Entries(ctx, from, l.visit)
	for err == nil && l.follow {
		if err = node.Await(ctx); err == nil {
			err = source.Entries(ctx, from, l.visit)
		}
	}
	if errors.Is(err, source.ErrStop) || l.follow && ctx.Err() != nil {
		err = nil
	}
	return l.end(err)
}

// completeIDs asks the node for the whole conversation id, so that "a" does not also list "ab".
// Without a node, or for an agent that has left the head, every id that begins so is listed.
func (l *listing) completeIDs(ctx context.Context, args []string) {
	if l.notice != "" && !strings.HasPrefix(l.notice, "n") {
		l.notice = "n-" + l.notice
	}
	if l.conversation != "" && len(args) == 0 {
		if whole := wholeID(ctx, l.conversation); whole != "" {
			l.conversation = whole + "\x00"
		}
	}
}

func (l *listing) visit(entry events.Entry) error {
	applied, err := l.fold.Apply(entry)
	if err != nil || !l.wants(&applied) {
		return err
	}
	outcome := applied.Evidence().Outcome
	if l.json {
		err = l.printRecord(entry, applied.Position, outcome)
	} else {
		outcome = strings.TrimSpace(outcome + " " + applied.Outcome.Refusal)
		if outcome != "" {
			outcome = "  => " + api.OneLine(outcome)
		}
		l.printf("%7d  %s  %-12s  %s%s\n", applied.Position, entry.At.UTC().Local().Format(time.DateTime), entry.Body.Type(), view.Summary(entry.Record), outcome)
	}
	l.listed++
	if err == nil && l.listed == l.limit {
		return source.ErrStop
	}
	return err
}

func (l *listing) wants(a *reducer.Applied) bool {
	kind := a.Body.Type()
	if a.Position <= l.after || len(l.types) > 0 && !slices.Contains(l.types, kind) || len(l.types) == 0 && kind == "checkpoint" {
		return false
	}
	conversations, notices := view.Subjects(a)
	mentions := func(ids []string, wanted string) bool {
		return wanted == "" || slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id+"\x00", wanted) })
	}
	return mentions(conversations, l.conversation) && mentions(notices, l.notice)
}

// printRecord streams one element of {"records": [...]}, or one line when following.
func (l *listing) printRecord(entry events.Entry, position uint64, outcome string) error {
	line, err := export.Line(nil, position, entry.Canonical)
	if err != nil {
		return err
	}
	if outcome != "" {
		quoted, _ := json.Marshal(outcome)
		line = append(append(append(line[:len(line)-1], `,"outcome":`...), quoted...), '}')
	}
	switch {
	case l.follow:
		l.printf("%s\n", line)
	case l.listed == 0:
		l.printf("{\"records\":[\n%s", line)
	default:
		l.printf(",\n%s", line)
	}
	return nil
}

// end closes the JSON document, with the error in it if records have been printed already.
func (l *listing) end(err error) error {
	switch {
	case !l.json || l.follow || l.listed == 0 && err != nil:
		return err
	case l.listed == 0:
		l.printf("{\"records\":[]}\n")
	case err == nil:
		l.printf("\n]}\n")
	default:
		failure, _ := json.Marshal(api.FailureOf(err).Error)
		l.printf("\n],\"error\":%s}\n", failure)
		return exitCode(1)
	}
	return nil
}

// wholeID asks the running node which conversation an id or its beginning names, or gives "".
func wholeID(ctx context.Context, beginning string) (id string) {
	_ = process.WithNode(ctx, client.DefaultTimeout, func(ctx context.Context, node *client.Client) error {
		reply, err := node.Lineage(ctx, api.LineageRequest{Conversation: beginning, Prefix: true, NoPeers: true})
		if err == nil && reply.Node != nil {
			id = reply.Node.Conversation
		}
		return err
	})
	return id
}
