package cli

import (
	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/internal/demo"
	"github.com/lineage-node/lineage-node/internal/drawing"
	"github.com/lineage-node/lineage-node/internal/words"
)

var _ = register(func(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "demo", GroupID: groupRun, Args: cobra.NoArgs,
		Short:   "Replay a real recording through a throwaway node",
		Long:    `Shows the tree and two notices on hooks recorded from Claude Code and Codex. It touches neither your home nor your agents.`,
		Example: `  lineage-node demo`,
		RunE: func(command *cobra.Command, _ []string) error {
			stage, err := demo.Start(command.Context(), a.extensions)
			if err != nil {
				return err
			}
			defer stage.Close()
			story, err := stage.Play(command.Context())
			if err == nil {
				a.print(story, func() { a.printStory(story) })
			}
			return err
		},
	}
})

func (a *app) printStory(story demo.Story) {
	a.printf("1. %s recorded from Claude Code and Codex fold into this tree:\n\n%s\n",
		words.Count(story.History, "hook"), drawing.Tree(story.Tree, a.paintState))
	a.printf("2. Two notices are published:\n\n")
	a.table(func(row func(...string)) {
		for _, n := range story.Notices {
			row("   "+n.Name, "to "+n.To, n.Text)
		}
	})
	a.printf("\n3. The recording goes on. On its next hook, each agent is shown only what is addressed to it:\n\n")
	a.table(func(row func(...string)) {
		for _, h := range story.Heard {
			row("   "+h.Agent, h.Host+" "+h.Event, h.Shown)
		}
	})
	a.printf("\n4. This is what the first of them read:\n\n")
	a.printf("%s\n", a.paint(grey, indented(story.Frame)))
	a.printf("\n5. verify folds the journal's %s again, and compares: %s\n", words.Count(story.Records, "record"), story.Verdict)
	a.printf("\nTo see your own agents: lineage-node setup\n")
}
