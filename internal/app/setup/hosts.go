// Package setup registers the forwarder and the MCP server with coding agents, and takes them out
// again. It edits their settings as text, so every byte that is not ours stays as it was.
package setup

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// Host is a coding agent, with the files in which it keeps the settings of one scope.
type Host struct {
	*hosts.Host
	// Wake gives or withdraws the user's consent to waking, and AllowTools the permission to call our
	// tools unasked. If one is nil, the settings keep what they have.
	Wake, AllowTools      *bool
	project, folder       string
	hooksFile, serverFile string
}

// Hosts gives every host in the user's scope.
func Hosts() (all []Host, err error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	for _, host := range hosts.All() {
		moved := movedFolder(host.Setup, user)
		h := Host{Host: host, folder: cmp.Or(moved, filepath.Join(user, host.Setup.Folder))}
		serverFolder := h.folder
		if host.Setup.Server.InHome {
			serverFolder = cmp.Or(moved, user)
		}
		h.hooksFile = filepath.Join(h.folder, host.Setup.Hooks.User)
		h.serverFile = h.chooseServerFile(filepath.Join(serverFolder, host.Setup.Server.User))
		all = append(all, h)
	}
	return all, nil
}

// movedFolder is where the host's variable puts its folder, if that is set.
func movedFolder(s hosts.Setup, user string) string {
	named := os.Getenv(s.FolderVariable)
	if named == "" {
		return ""
	}
	if below, inHome := strings.CutPrefix(named, shellHome+"/"); inHome {
		named = filepath.Join(user, below)
	}
	return filepath.Join(named, s.BelowVariable)
}

// In turns the user's scope into a project's, unless that is empty.
func (h Host) In(project string) Host {
	if project != "" {
		h.project = project
		h.hooksFile = filepath.Join(project, h.Setup.Hooks.Project)
		h.serverFile = h.chooseServerFile(filepath.Join(project, h.Setup.Server.Project))
	}
	return h
}

// chooseServerFile takes, of the two names that a host may read, the one that has our server, or
// else the one that is there.
func (h Host) chooseServerFile(usual string) string {
	if h.Setup.Server.OtherEnding == "" {
		return usual
	}
	other := strings.TrimSuffix(usual, filepath.Ext(usual)) + h.Setup.Server.OtherEnding
	if _, err := os.Lstat(other); err != nil || readJSON(usual).find(jsonServer{h.Setup.Server}.key()) != nil {
		return usual
	}
	return other
}

// NoneFound is what to say when no host is installed, and NameOne the command that helps.
var (
	NoneFound = "found none of " + words.List(hosts.Titles(), "and")
	NameOne   = "lineage-node setup --host " + hosts.Example.Name
)

// Installed reports whether the host has a folder of settings, or a program on the PATH.
func (h Host) Installed() bool { return files.IsDir(h.folder) || h.Program() != "" }

// Program is the host's own on the PATH, if it is there.
func (h Host) Program() string {
	for _, name := range h.Setup.Commands {
		if program, err := exec.LookPath(name); err == nil {
			return program
		}
	}
	return ""
}

// registration is our hooks in the form that a host takes.
type registration interface {
	entries
	// find reports whether a file's text has any of them, and with the user's consent to waking.
	find(text string) (found, consents bool)
}

func (h Host) hookList() hookList { return hookList{h.Host, h.Wake} }

func (h Host) registration() registration {
	if h.Setup.Hooks.Plugin != "" {
		return pluginFile{h.Host, h.Wake}
	}
	return h.hookList()
}

// HasHooks reports whether the host's settings hold any hook of ours.
func (h Host) HasHooks() bool {
	found, _ := h.registration().find(readText(h.hooksFile))
	return found
}

// Consents reports whether the host's settings hold the user's consent to waking.
func (h Host) Consents() bool {
	_, consents := h.registration().find(readText(h.hooksFile))
	return consents
}

// WhatIsOutdated says, of a part that needs an [Update], what is wrong with its file.
func (h Host) WhatIsOutdated(part Setting, programs Programs) string {
	switch form := part.entries.(type) {
	case pluginFile:
		if form.runs(readText(part.Path), programs) {
			return "is not the plugin of this release, so run setup again"
		}
	case hookList:
		hooks := readJSON(part.Path)
		missing := slices.DeleteFunc(h.Events(h.Consents()), func(event string) bool { return form.ours(hooks, event) != nil })
		if len(missing) > 0 {
			return "lacks the hooks for " + words.List(missing, "and") + ", so run setup again"
		}
	}
	return "names a program other than this one"
}

// Parts lists what the host needs: its hooks, and then its server. Both may be in one file.
func (h Host) Parts() []Setting {
	hooks := Setting{Path: h.hooksFile, Holds: "hooks", entries: h.registration(), own: h.Setup.Hooks.Own}
	if h.Setup.Hooks.Plugin != "" {
		hooks.Holds = "plugin"
	}
	server := Setting{Path: h.serverFile, Holds: "MCP server", entries: jsonServer{h.Setup.Server}}
	if h.Setup.Server.TOML {
		server.entries = tomlServer{}
	}
	return []Setting{hooks, server}
}

// Settings lists the host's files, each with all that we keep in it.
func (h Host) Settings() []Setting {
	settings := h.Parts()
	if hooks, server := settings[0], settings[1]; hooks.Path == server.Path {
		settings = []Setting{{Path: hooks.Path, Holds: "hooks and MCP server", entries: both{hooks.entries, server.entries}}}
	}
	for i := range settings {
		if settings[i].Path == h.permissionFile() {
			settings[i].rule, settings[i].allow = h.rule(), h.AllowTools
		}
	}
	return settings
}

// SettingsToUndo leaves out a server that another host still needs.
func (h Host) SettingsToUndo(leaving []Host) []Setting {
	return slices.DeleteFunc(h.Settings(), func(s Setting) bool { return s.Path != h.hooksFile && h.ServerServesAnother(leaving) })
}

// ServerServesAnother reports whether the file of the host's server is also that of a host that has
// our hooks, and is not one of these.
func (h Host) ServerServesAnother(leaving []Host) bool {
	all, _ := Hosts() // it has given this one
	return slices.ContainsFunc(all, func(other Host) bool {
		other = other.In(h.project)
		leaves := slices.ContainsFunc(leaving, func(l Host) bool { return l.Name == other.Name })
		return other.serverFile == h.serverFile && !leaves && other.HasHooks()
	})
}
