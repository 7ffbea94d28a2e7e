package cli

import (
	"cmp"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
)

type setupReport struct {
	DryRun bool        `json:"dryRun,omitempty"`
	Hosts  []setupHost `json:"hosts"`
	// OtherWorktrees are the project's folders in those that still lack the hooks, or after an undo
	// still have them.
	OtherWorktrees []string `json:"otherWorktrees,omitempty"`
	// Error is that of the first file that had to be left alone.
	Error *api.Error `json:"error,omitempty"`
}

type setupHost struct {
	Host  string      `json:"host"`
	Files []setupFile `json:"files"`
	Needs []string    `json:"needs,omitempty"`
	// Wake is whether its settings hold the user's consent to waking, or would after a dry run, and
	// AllowTools the same of the permission to call our tools unasked.
	Wake          bool `json:"wake,omitempty"`
	AllowTools    bool `json:"allowTools,omitempty"`
	title, waking string
	// couldAllow is set if the host has a setting for that permission.
	couldAllow bool
}

type setupFile struct {
	setup.Change
	Diff   string     `json:"diff,omitempty"`
	Backup string     `json:"backup,omitempty"`
	Error  *api.Error `json:"error,omitempty"`
}

// setupRun is one run of setup over the chosen hosts.
type setupRun struct {
	setupOptions
	installer setup.Installer
	chosen    []setup.Host
	report    setupReport
}

func runSetup(installer setup.Installer, chosen []setup.Host, options setupOptions) setupReport {
	r := setupRun{options, installer, chosen, setupReport{DryRun: options.dryRun}}
	for _, host := range chosen {
		r.report.Hosts = append(r.report.Hosts, r.doHost(host))
	}
	for _, host := range r.report.Hosts {
		for _, file := range host.Files {
			if !options.dryRun {
				file.RemoveFolders() // one that two hosts shared is empty only now
			}
		}
	}
	r.report.OtherWorktrees = r.otherWorktrees()
	return r.report
}

func (r *setupRun) fail(failure *api.Error) { r.report.Error = cmp.Or(r.report.Error, failure) }

func (r *setupRun) doHost(host setup.Host) setupHost {
	result := setupHost{Host: host.Name, title: host.Title, waking: host.Setup.Waking, couldAllow: host.Setup.Permission.Key != ""}
	consented := host.Consents()
	result.Files = r.doFiles(host)
	if !r.undo {
		result.Needs = host.Needs(slices.ContainsFunc(result.Files, func(f setupFile) bool { return f.Action != setup.Keep }))
	}
	result.Wake, result.AllowTools = host.Consents(), host.AllowsTools()
	if consented && !result.Wake {
		// A session that is idle sends no hook that would tell the node.
		if err := bell.TakeDown(r.installer.Home, host.Name); err != nil {
			r.fail(api.FailureOf(err).Error)
		}
	}
	if r.dryRun && r.wake != nil {
		result.Wake = *r.wake && result.waking != ""
	}
	if r.dryRun && r.allowTools != nil {
		result.AllowTools = *r.allowTools && result.couldAllow
	}
	return result
}

func (r *setupRun) doFiles(host setup.Host) (files []setupFile) {
	settings, plan := host.Settings(), r.installer.Register
	if r.undo {
		settings, plan = host.SettingsToUndo(r.chosen), r.installer.Unregister
	}
	// All are planned first, so that each knows which folders were missing.
	var failures []error
	for _, setting := range settings {
		change, err := plan(setting)
		files, failures = append(files, setupFile{Change: change}), append(failures, err)
	}
	for i, err := range failures {
		file := &files[i]
		if r.dryRun {
			file.Diff = file.Change.Diff() // also of a file that cannot be written
		} else if err == nil {
			file.Backup, err = file.Apply()
		}
		if err != nil {
			file.Action, file.Error = setup.Keep, api.FailureOf(err).Error
			r.fail(file.Error)
		}
	}
	return files
}

func (r *setupRun) otherWorktrees() (left []string) {
	for _, twin := range setup.Twins(r.folder) {
		// After a setup it is left to do if it lacks the hooks, and after an undo if it has them.
		isLeft := func(h setup.Host) bool { return h.In(twin).HasHooks() == r.undo }
		if slices.ContainsFunc(r.chosen, isLeft) {
			left = append(left, twin)
		}
	}
	return left
}
