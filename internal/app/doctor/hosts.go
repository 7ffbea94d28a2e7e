package doctor

import (
	"os"
	"slices"

	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/base/words"
)

// checkHosts fails only if no host is registered: leaving one out may be the user's wish.
func (c *checkup) checkHosts() {
	if c.programs.Hook == "" {
		return
	}
	hosts, err := setup.Hosts()
	if err != nil {
		c.report("hosts", Failed, "set HOME", "%v", err)
		return
	}
	here, _ := os.Getwd() // without one there is no project
	scopes := append([]string{""}, setup.ProjectsAround(here)...)
	var absent []setup.Host
	for _, host := range hosts {
		isRegistered := c.checkFirstScope(host, scopes)
		if isRegistered {
			c.registered = append(c.registered, host)
		} else if host.Installed() {
			absent = append(absent, host)
		}
	}
	for _, host := range absent {
		state := Failed
		if len(c.registered) > 0 {
			state = Warning
		}
		c.reportAbsent(host, state, scopes[1:])
	}
	if len(c.registered) == 0 && len(absent) == 0 {
		c.report("hosts", Failed, setup.NameOne, "%s", setup.NoneFound)
	}
}

// checkFirstScope reports on a host in the first scope whose settings hold anything of ours.
func (c *checkup) checkFirstScope(host setup.Host, scopes []string) (found bool) {
	for _, project := range scopes {
		if reported := c.checkHost(host.In(project), project); reported {
			return true
		}
	}
	return false
}

func (c *checkup) reportAbsent(host setup.Host, state State, projects []string) {
	for _, project := range projects {
		for _, twin := range setup.Twins(project) {
			if host.In(twin).HasHooks() {
				c.report(host.Name, state, host.In(project).Command(), "%s is set up for %s, but not for this worktree", host.Title, twin)
				return
			}
		}
	}
	c.report(host.Name, state, host.Command(), "%s is installed, but not set up", host.Title)
}

// checkHost reports on a host in one scope, unless its settings there hold nothing of ours.
func (c *checkup) checkHost(host setup.Host, project string) (reported bool) {
	if !host.HasHooks() && host.ServerServesAnother(nil) {
		return false
	}
	installer := setup.Installer{Programs: c.programs, Home: c.home}
	var missing, outdated []setup.Setting
	for _, part := range host.Parts() {
		switch needed, err := installer.Needed(part); {
		case err != nil && (project == "" || host.HasHooks()):
			c.report(host.Name, Failed, "correct that file, then: "+host.Command(), "%v", err)
			return true
		case err != nil, needed == setup.Add: // a project's own files are no concern until they hold ours
			missing = append(missing, part)
		case needed == setup.Update:
			outdated = append(outdated, part)
		}
	}
	switch {
	case len(missing) == len(host.Parts()):
		return false
	case len(missing) > 0:
		c.report(host.Name, Failed, fixFor(host, missing[0]), "%s lacks the %s", missing[0].Path, missing[0].Holds)
	case len(outdated) > 0:
		c.report(host.Name, Failed, fixFor(host, outdated[0]), "%s %s", outdated[0].Path, host.WhatIsOutdated(outdated[0], c.programs))
	default:
		c.checkRegistered(host, project)
	}
	return true
}

func fixFor(host setup.Host, part setup.Setting) string {
	if part.ReadOnly() {
		return "the file is read-only, so make by hand the edit that this shows: " + host.Command() + " --dry-run"
	}
	return host.Command()
}

// checkRegistered reports on a host whose settings have all of ours.
func (c *checkup) checkRegistered(host setup.Host, project string) {
	obstacles := host.Obstacles()
	for _, obstacle := range obstacles {
		c.report(host.Name, Failed, obstacle.Remedy, "%s is set up, but %s", host.Title, obstacle.Problem)
	}
	if len(obstacles) > 0 {
		return
	}
	scope, waking := "all your projects", "; no notice wakes its agents (setup --wake)"
	if project != "" {
		scope = project
	}
	if host.Consents() && host.Ringing == nil {
		waking = ", and notices may hold its agents' stops"
	} else if host.Consents() {
		waking = ", and notices may wake its agents"
	}
	c.pass(host.Name, "%s and MCP server are registered for %s%s", host.Parts()[0].Holds, scope, waking)
	lacking := slices.DeleteFunc(setup.Twins(project), func(twin string) bool { return host.In(twin).HasHooks() })
	if len(lacking) > 0 {
		c.report(host.Name, Warning, host.In(lacking[0]).Command(), "it is not set up in %s of this repository: %s",
			words.Count(len(lacking), "other worktree"), words.List(lacking, "and"))
	}
}
