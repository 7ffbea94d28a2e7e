package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/app/doctor"
	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

type setupOptions struct {
	undo, dryRun, project bool
	// folder is the project's, or empty.
	folder string
	// wake and allowTools are nil unless their flags are given.
	wake, allowTools *bool
	hosts            []string
}

func (a *app) setupCommand() *cobra.Command {
	var options setupOptions
	command := &cobra.Command{
		Use: "setup [--project [FOLDER]]", GroupID: groupRun, Args: cobra.MaximumNArgs(1),
		Short: "Register with " + words.List(hosts.Titles(), "and"),
		Long: `Adds lineage-hook and the MCP server to the settings of each agent that is installed. Everything
else in those files stays as it is, and a copy of each is kept. Running it again changes nothing,
unless the programs have moved. It never grants trust, and a permission only if you ask.

--allow-tools lets agents call the lineage tools without asking you, which a headless run needs.
Later runs keep that; --allow-tools=false withdraws it.

--wake is your consent that a notice may wake an idle agent, or hold its stop once. A woken agent
spends tokens and acts with its session's permissions, perhaps while you are away. Each is woken at
most ` + strconv.Itoa(lineage.WakeBudget) + ` times between two of your prompts. Later runs keep the consent; --wake=false withdraws it.`,
		Example: `  lineage-node setup --dry-run            # show the edits
  lineage-node setup
  lineage-node setup --wake               # also let notices wake idle agents
  lineage-node setup --allow-tools        # also let agents call the tools unasked
  lineage-node setup --project --host ` + hosts.Example.Name + `
  lineage-node setup --undo`,
	}
	flags := command.Flags()
	flags.BoolVar(&options.dryRun, "dry-run", false, "show what would change, and write nothing")
	flags.BoolVar(&options.undo, "undo", false, "remove what setup added")
	flags.BoolVar(&options.project, "project", false, "for the project in FOLDER or the current one, instead of all your projects")
	flags.StringSliceVar(&options.hosts, "host", nil, "only these `hosts`, installed or not: "+strings.Join(hosts.Names(), ", "))
	wake := flags.Bool("wake", false, "let notices wake idle agents; --wake=false withdraws that")
	allowTools := flags.Bool("allow-tools", false, "let agents call the lineage tools unasked; --allow-tools=false withdraws that")
	command.RunE = func(command *cobra.Command, args []string) error {
		if flags.Changed("wake") {
			options.wake = wake
		}
		if flags.Changed("allow-tools") {
			options.allowTools = allowTools
		}
		var err error
		if options.folder, err = a.setupProject(options, args); err != nil {
			return err
		}
		chosen, err := a.setupHosts(options)
		if err != nil {
			return err
		}
		var installer setup.Installer
		if installer.Home, err = home.FromEnv(); err != nil {
			return err
		}
		installer.Programs, err = setup.FindPrograms()
		if err != nil && !options.undo {
			return api.Errorf(api.CodeOf(err), "%v; install both programs with: %s", err, setup.Install)
		}
		report := runSetup(installer, chosen, options)
		a.print(report, func() { a.printSetup(report, options, installer.Home) })
		if !options.undo {
			a.warnOfOlderNode(command.Context())
		}
		if report.Error != nil {
			return exitCode(1)
		}
		return nil
	}
	return command
}

// setupProject gives the project's folder, or "" for the user's scope.
func (a *app) setupProject(options setupOptions, args []string) (string, error) {
	if !options.project {
		if len(args) > 0 {
			return "", a.usage("a folder needs --project, and a host --host")
		}
		return "", nil
	}
	folder, err := filepath.Abs(strings.Join(args, ""))
	if err != nil || !files.IsDir(folder) {
		return "", api.Errorf(api.NotFound, "%s is not a folder", folder)
	}
	return folder, nil
}

func (a *app) setupHosts(options setupOptions) (chosen []setup.Host, err error) {
	if options.undo && options.wake != nil {
		return nil, a.usage("--undo removes everything; to withdraw only the consent to waking, give --wake=false alone")
	}
	if options.undo && options.allowTools != nil {
		return nil, a.usage("--undo removes everything; to withdraw only the permission, give --allow-tools=false alone")
	}
	all, err := setup.Hosts()
	if err != nil {
		return nil, err
	}
	for _, name := range options.hosts {
		if !slices.Contains(hosts.Names(), name) {
			return nil, a.usage("--host is %q, but must be %s", name, words.List(hosts.Names(), "or"))
		}
	}
	for _, h := range all {
		if slices.Contains(options.hosts, h.Name) || len(options.hosts) == 0 && (options.undo || h.Installed()) {
			h.Wake, h.AllowTools = options.wake, options.allowTools
			chosen = append(chosen, h.In(options.folder))
		}
	}
	if len(chosen) == 0 {
		return nil, api.Errorf(api.NotFound, "%s; name yours, as in: %s", setup.NoneFound, setup.NameOne)
	}
	return chosen, nil
}

func (a *app) warnOfOlderNode(ctx context.Context) {
	if home.NodeIsRemote() {
		return
	}
	if status, err := askStatus(ctx); err == nil {
		if older := doctor.OtherBuild(status); older != "" {
			a.warnf("note: %s. After lineage-node stop, the next hook starts this one.", older)
		}
	}
}
