package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

func (a *app) printSetup(report setupReport, options setupOptions, dir home.Home) {
	changed, backedUp := false, false
	for _, host := range report.Hosts {
		var shown []setupFile
		for _, file := range host.Files {
			if file.Action != setup.Keep || file.Error != nil || !options.undo {
				shown = append(shown, file)
			}
			changed, backedUp = changed || file.Action != setup.Keep, backedUp || file.Backup != ""
		}
		if len(shown) > 0 {
			a.printSetupHost(host, shown, options)
		}
	}
	switch {
	case report.Error != nil:
		a.printf("A file that could not be changed is as it was. Put it right, and run this again.\n")
	case !changed && options.undo:
		a.printf("There is nothing of lineage-node's to remove.\n")
	case !changed:
		a.printf("Nothing to change.\n")
	case options.dryRun:
		a.printf("Nothing was written.\n")
	case options.undo:
		a.printf("Once your agents have ended, end the node with: lineage-node stop\n")
	default:
		a.printf("The first hook starts the node. Check it all with: lineage-node doctor\n")
		if options.project {
			a.printf("These files name your own copy of the programs, so keep the entries out of your commits.\n")
		}
		if os.Getenv("LINEAGE_HOME") != "" {
			a.printf("LINEAGE_HOME is set here: start your agents with the same value.\n")
		}
	}
	a.printOtherWorktrees(report, options)
	if !options.undo {
		a.printPermission(report, options)
		a.printConsent(report, options)
	}
	if backedUp {
		a.printf("%s\n", a.paint(grey, "Backups are in "+safeLines(setup.BackupFolder(dir))))
	}
}

func (a *app) printOtherWorktrees(report setupReport, options setupOptions) {
	if len(report.OtherWorktrees) == 0 {
		if !options.undo && setup.InRepository(options.folder) {
			a.printf("A worktree that you make later needs a setup of its own, unless you leave out --project.\n")
		}
		return
	}
	command := "lineage-node setup"
	if len(options.hosts) > 0 {
		command += " --host " + strings.Join(options.hosts, ",")
	}
	if options.undo {
		command += " --undo"
		a.printf("Other worktrees of this repository are still set up:\n")
	} else {
		a.printf("This does not set up the repository's other worktrees, or those made later. Leave out --project, or set up each:\n")
	}
	for _, folder := range report.OtherWorktrees {
		a.printf("  %s --project %s\n", command, safeLines(setup.Quote(folder)))
	}
}

// printPermission says who may call the tools unasked, or how to allow that.
func (a *app) printPermission(report setupReport, options setupOptions) {
	var allowed []string
	couldAllow := false
	for _, host := range report.Hosts {
		if host.AllowTools {
			allowed = append(allowed, host.title)
		}
		couldAllow = couldAllow || host.couldAllow
	}
	switch {
	case len(allowed) > 0:
		a.printf("The lineage tools are allowed in %s. To withdraw that: lineage-node setup --allow-tools=false\n", words.List(allowed, "and"))
	case couldAllow && (options.allowTools == nil || !*options.allowTools):
		a.printf("A host may ask before each lineage tool, and refuse it in a headless run. To allow them: lineage-node setup --allow-tools\n")
	}
}

// printConsent says what the consent to waking means, or how to give it.
func (a *app) printConsent(report setupReport, options setupOptions) {
	switch {
	case slices.ContainsFunc(report.Hosts, func(h setupHost) bool { return h.Wake }):
		a.printf("Waking is on. A woken agent spends tokens and acts with its session's permissions, perhaps while you are away,\n"+
			"at most %d times between two of your prompts. To withdraw that: lineage-node setup --wake=false\n", lineage.WakeBudget)
	case options.wake != nil:
		a.printf("Waking is off. A session that is running may keep its old hooks until you start it again.\n")
	default:
		a.printf("An idle agent hears a notice only when you next prompt it. To let notices wake it: lineage-node setup --wake\n")
	}
}

func (a *app) printSetupHost(host setupHost, files []setupFile, options setupOptions) {
	a.printf("%s\n", host.title)
	for _, file := range files {
		action := string(file.Action)
		if options.dryRun && file.Action != setup.Keep {
			action = "to be " + action
		}
		if file.Error != nil {
			a.printf("  %-10s  %s  %s\n", file.Holds, a.paint(red, "failed"), safeLines(file.Error.Message))
		} else {
			a.printf("  %-10s  %s  %s\n", file.Holds, a.paint(green, action), safeLines(file.Path))
		}
		for line := range strings.Lines(safeLines(file.Diff)) {
			colour := map[byte]string{'+': green, '-': red, '@': grey, '\\': grey}[line[0]]
			if !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") {
				a.printf("    %s\n", a.paint(colour, strings.TrimSuffix(line, "\n")))
			}
		}
	}
	if host.Wake && host.waking != "" && options.wake != nil {
		a.printf("  %-10s  %s\n", "waking", host.waking)
	}
	for _, need := range host.Needs {
		a.printf("  %s %s\n", a.paint(yellow, "Your part:"), safeLines(need))
	}
	a.printf("\n")
}
