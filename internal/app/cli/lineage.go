package cli

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/words"
)

func (a *app) lineageCommand() *cobra.Command {
	request := api.LineageRequest{Prefix: true}
	command := &cobra.Command{
		Use: "lineage CONVERSATION", GroupID: groupAgents, Args: cobra.ExactArgs(1),
		Short:   "Show one conversation's place, its activity and its live peers",
		Example: `  lineage-node lineage a3f9                # the unique beginning of an id will do`,
		RunE: a.onReader(func(ctx context.Context, node reader, args []string) error {
			request.Conversation = args[0]
			reply, err := node.Lineage(ctx, request)
			return a.printUnless(err, reply, func() { a.printLineage(args[0], reply) })
		}),
	}
	historyFlags(command, &request.At, &request.When)
	return command
}

var resolutions = map[string]string{
	"native":     "it is a root",
	"transcript": "the host's own file names its parent",
	"confirmed":  "the host named it to its parent",
	"registry":   "a guess on the way to its root: only one parent had a spawn open",
	"inferred":   "a guess on the way to its root: only one announced child had yet to speak",
}

func (a *app) printLineage(asked string, reply api.LineageReply) {
	l, placed := reply.Get()
	switch {
	case reply.Node == nil:
		a.printf("unavailable (%s): no hook has come from %q\n", reply.Reason, asked)
		return
	case !placed:
		a.printf("unavailable (%s): %s has been heard, but nothing says yet who spawned it\n", reply.Reason, api.OneLine(reply.Node.Conversation))
		return
	}
	a.table(func(row func(...string)) {
		optional := func(name, value string) {
			if value != "" {
				row(name, value)
			}
		}
		row("conversation", l.Conversation)
		optional("name", l.Name)
		if l.Label != l.Name {
			optional("label", l.Label)
		}
		row("state", reply.Node.State)
		optional("activity", describeActivity(reply.Node.Activity, reply.AsOf.Sub(reply.Node.ActivitySince), reply.Node.NeedsYou))
		row("host", reply.Node.Host)
		optional("type", reply.Node.Type)
		optional("workspace", reply.Node.Workspace)
		row("root", l.Root)
		optional("parent", l.Parent)
		row("depth", strconv.Itoa(l.Depth))
		row("resolution", l.Resolution+" ("+resolutions[l.Resolution]+")")
		peerRows(row, "siblings", l.Siblings, reply.AsOf)
		peerRows(row, "children", l.Children, reply.AsOf)
		peerRows(row, "other roots", l.Roots, reply.AsOf)
	})
}

func peerRows(row func(...string), name string, peers []api.Peer, now time.Time) {
	if len(peers) == 0 {
		row(name, "none")
	}
	for _, peer := range peers {
		about := peer.Conversation + "  " + cmp.Or(peer.Name, peer.Label, peer.Type)
		if peer.Activity != "" {
			about += " (" + describeActivity(peer.Activity, now.Sub(peer.ActivitySince), peer.NeedsYou) + ")"
		}
		row(name, about)
		name = ""
	}
}

func describeActivity(activity string, age time.Duration, needsYou bool) string {
	switch {
	case activity == "":
		return ""
	case needsYou:
		return "NEEDS YOU: " + activity + " for " + words.Age(age)
	}
	return activity + " for " + words.Age(age)
}
