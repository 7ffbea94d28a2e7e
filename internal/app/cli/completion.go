package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/app/process"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "completion bash|zsh|fish|powershell", ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:  cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		Short: "Print the completion script for a shell",
		Long:  `The script completes commands and flags and, from the running node, agents and notices.`,
		Example: `  source <(lineage-node completion bash)  # in ~/.bashrc; it needs the bash-completion package
  lineage-node completion zsh > "${fpath[1]}/_lineage-node"
  lineage-node completion fish > ~/.config/fish/completions/lineage-node.fish
  lineage-node completion powershell | Out-String | Invoke-Expression`,
		RunE: func(command *cobra.Command, args []string) error {
			root := command.Root()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(a.stdout, true)
			case "zsh":
				return root.GenZshCompletion(a.stdout)
			case "fish":
				return root.GenFishCompletion(a.stdout, true)
			default:
				return root.GenPowerShellCompletionWithDesc(a.stdout)
			}
		},
	}
}

// flagValues goes by a flag's name, which means the same on every command.
var flagValues = map[string]cobra.CompletionFunc{
	"as": anyAgent, "to": anyAgent, "publisher": anyAgent,
	"conversation": fromNode(agentIDs(func(api.Node) bool { return true })),
	"root":         fromNode(agentIDs(func(n api.Node) bool { return n.Root == n.Conversation })),
	"reply-to":     fromNode(noticeIDs),
	"host":         oneOf(hosts.Names()...),
	"priority":     oneOf(api.PriorityLow, api.PriorityNormal, api.PriorityHigh),
	"audience":     oneOf(api.AudienceFirst, api.AudienceEach),
	"state":        oneOf(api.NoticePending, api.NoticeAttempted, api.NoticeAcknowledged, api.NoticeExpired, api.NoticeWithdrawn, api.NoticeUnavailable),
}

var anyAgent = fromNode(agentNames)

// argumentValues goes by the word that stands for the first argument in a command's usage.
var argumentValues = map[string]cobra.CompletionFunc{
	"AGENT": anyAgent, "CONVERSATION": anyAgent, "ID": fromNode(noticeIDs), "": cobra.NoFileCompletions,
}

func offerValues(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if complete := flagValues[flag.Name]; complete != nil {
			_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // a command's own stands
		}
	})
	_, arguments, _ := strings.Cut(command.Use, " ")
	argument, _, _ := strings.Cut(arguments, " ")
	if complete := argumentValues[argument]; complete != nil && command.ValidArgsFunction == nil {
		command.ValidArgsFunction = func(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return complete(c, args, typed)
		}
	}
	for _, sub := range command.Commands() {
		offerValues(sub)
	}
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

type suggestion struct {
	word, description string
	// spare is offered only once its beginning is typed, since another word means the same.
	spare bool
}

type suggester func(context.Context, *client.Client) []suggestion

// fromNode offers nothing, and says nothing, if the node does not answer at once.
func fromNode(suggest suggester) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) (offered []string, _ cobra.ShellCompDirective) {
		_ = process.WithNode(command.Context(), 2*time.Second, func(ctx context.Context, node *client.Client) error {
			for _, s := range suggest(ctx, node) {
				if strings.HasPrefix(s.word, typed) && isPlainWord(s.word) && (typed != "" || !s.spare) {
					offered = append(offered, cobra.CompletionWithDesc(s.word, api.OneLine(s.description)))
				}
			}
			return nil
		})
		return offered, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// isPlainWord keeps a foreign id or name from putting an option, or more than a word, on the command line.
func isPlainWord(word string) bool {
	meansSomethingToAShell := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:/@", r)
	}
	return word != "" && word[0] != '-' && word[0] != '@' && !strings.ContainsFunc(word, meansSomethingToAShell)
}

// listedAgents are the live agents and their ancestors.
func listedAgents(ctx context.Context, node *client.Client) []api.Node {
	tree, _ := node.Tree(ctx, api.TreeRequest{})
	return append(tree.Nodes, tree.Unplaced...)
}

func idOf(n api.Node) suggestion {
	return suggestion{word: n.Conversation, description: cmp.Or(n.Name, n.Label, n.Type, n.Host)}
}

// agentIDs is for an axis, which takes no name.
func agentIDs(wanted func(api.Node) bool) suggester {
	return func(ctx context.Context, node *client.Client) (all []suggestion) {
		for _, n := range listedAgents(ctx, node) {
			if wanted(n) {
				all = append(all, idOf(n))
			}
		}
		return all
	}
}

// agentNames suggests the id where a name would need quotes, or might mean another agent.
func agentNames(ctx context.Context, node *client.Client) (all []suggestion) {
	agents := listedAgents(ctx, node)
	bearers := map[string]int{}
	for _, n := range agents {
		bearers[strings.ToLower(n.Name)]++
	}
	for _, n := range agents {
		id := idOf(n)
		if isPlainWord(n.Name) && bearers[strings.ToLower(n.Name)] == 1 && n.State != api.NodeStopped && n.Name != n.Conversation {
			all = append(all, suggestion{word: n.Name, description: n.Conversation})
			id.spare = true
		}
		all = append(all, id)
	}
	return all
}

// noticeIDs suggests the newest first.
func noticeIDs(ctx context.Context, node *client.Client) (all []suggestion) {
	notices, _ := node.List(ctx, api.ListRequest{})
	for _, n := range slices.Backward(notices) {
		all = append(all, suggestion{word: n.ID, description: n.State + ": " + excerpt(n.Text)})
	}
	return all
}
