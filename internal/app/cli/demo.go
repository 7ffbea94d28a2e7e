package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/internal/app/demo"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/render/drawing"
	"github.com/lineage-node/lineage-node/internal/server/web"
)

func (a *app) demoCommand() *cobra.Command {
	var open bool
	command := &cobra.Command{
		Use: "demo", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Replay a real recording through a throwaway node",
		Long:  `Shows the tree and two notices on hooks recorded from Claude Code and Codex. It touches neither your home nor your agents.`,
		Example: `  lineage-node demo
  lineage-node demo --open                # watch it on the dashboard, until Ctrl-C`,
		RunE: func(command *cobra.Command, _ []string) error {
			stage, err := demo.Start(command.Context(), a.extensions)
			if err != nil {
				return err
			}
			defer stage.Close()
			if open {
				return a.showDemo(command.Context(), stage)
			}
			story, err := stage.Play(command.Context(), demo.AtOnce)
			return a.printUnless(err, story, func() { a.printStory(story) })
		},
	}
	command.Flags().BoolVar(&open, "open", false, "play it on the dashboard, and keep its node running until Ctrl-C")
	return command
}

// demoAddress says where the demo's dashboard is, and its node's home.
type demoAddress struct {
	dashboardAddress
	Home string `json:"home"`
}

// showDemo has no end but an interruption.
func (a *app) showDemo(ctx context.Context, stage *demo.Stage) error {
	link, err := web.LinkTo(stage.Node.Endpoint)
	if err != nil {
		return err
	}
	a.print(demoAddress{dashboardAddress{link.String()}, string(stage.Home)}, func() {
		a.printf("Two recordings and some scripted agents are playing on a throwaway node; Ctrl-C ends it.\n")
		a.printf("Answer the question under \"Needs you\", or wake the agent \"review\".\n\n  %s\n\n", link)
		a.printf("To point a command at this node, in another terminal:\n\n  LINEAGE_HOME=%s lineage-node tree\n\n", words.ForShell(string(stage.Home)))
	})
	if !a.json {
		a.browse(ctx, link)
	}
	story, err := stage.Perform(ctx, demo.Watchable)
	if err == nil {
		err = stage.Linger(ctx, story)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (a *app) printStory(story demo.Story) {
	a.printf("1. %s recorded from Claude Code and Codex fold into this tree:\n\n%s\n",
		words.Count(story.History, "hook"), drawing.Tree(story.Tree, a.treeStyle()))
	a.printf("2. Two notices are published:\n\n")
	a.table(func(row func(...string)) {
		for _, n := range story.Notices {
			row("   "+n.Name, "to "+n.To, n.Text)
		}
	})
	a.printf("\n3. The recording goes on. On its next hook, each agent is shown only what is addressed to it:\n\n")
	a.table(func(row func(...string)) {
		for _, h := range story.Heard {
			id, name, _ := strings.Cut(h.Agent, "  ")
			row("   "+id, name, h.Host+" "+h.Event, h.Shown)
		}
	})
	a.printf("\n4. This is what the first of them read:\n\n")
	a.printf("%s\n", a.paint(grey, indented(story.Frame)))
	for _, o := range story.Overlaps {
		var writers []string
		for _, h := range o.Holders {
			writers = append(writers, strconv.Quote(h.Label))
		}
		a.printf("\n   Later %s both edit %s, in separate worktrees. That is an overlap.\n", strings.Join(writers, " and "), o.Path)
	}
	a.printf("\n5. verify folds the journal's %s again, and compares: %s\n", words.Count(story.Records, "record"), story.Verdict)
	a.printf("\nTo watch this on the dashboard: lineage-node demo --open\nTo see your own agents:         lineage-node setup\n")
}
