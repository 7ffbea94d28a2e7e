package cli

import (
	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/internal/mcp"
	"github.com/lineage-node/lineage-node/internal/plugincli"
)

// addPlugins gives each mounted plugin a group of commands under its name.
func (a *app) addPlugins(root *cobra.Command) {
	const group = "plugins"
	for i, p := range a.extensions.Plugins {
		if i == 0 {
			root.AddGroup(&cobra.Group{ID: group, Title: "Plugins:"})
		}
		command := plugincli.Commands(p, &a.json)
		command.GroupID = group
		root.AddCommand(command)
	}
}

var _ = register(func(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "mcp", GroupID: groupAgents, Args: cobra.NoArgs,
		Short: "Serve the MCP tools over stdio",
		Long: `Gives an agent tools to see its peers, and to send, read and wait for notices, with those of the
mounted plugins. A host starts this command; lineage-node setup registers it.`,
		Example: `  claude mcp add lineage -- lineage-node mcp`,
		RunE: func(command *cobra.Command, _ []string) error {
			return mcp.ServeStdio(command.Context(), mcp.Config{Core: true, Plugins: a.extensions.Plugins})
		},
	}
})
