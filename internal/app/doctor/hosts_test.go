//go:build unix

package doctor_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/app/doctor"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// contents gives every file and folder in a user's home, but for the node's.
func (p patient) contents() map[string]string {
	all := map[string]string{}
	nodetest.Check(p.t, filepath.WalkDir(p.Dir, func(name string, _ fs.DirEntry, err error) error {
		if name == string(p.Home) {
			return fs.SkipDir
		}
		text, _ := os.ReadFile(name) // a folder has none
		all[name] = string(text)
		return err
	}))
	return all
}

// in gives the same user, working in a folder of the home.
func (p patient) in(folder string) patient {
	moved := *p.Machine
	moved.Dir = filepath.Join(p.Dir, folder)
	return patient{&moved, p.t}
}

func (p patient) says(output string, wanted ...string) {
	p.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			p.t.Errorf("%q is not in:\n%s", want, output)
		}
	}
}

func TestEveryHostFromSetupToUndo(t *testing.T) {
	p := newPatient(t)
	nodetest.WriteFile(t, filepath.Join(p.Dir, ".gemini", "settings.json"), "// mine\n{\"mcpServers\": {}}")
	nodetest.WriteFile(t, filepath.Join(p.Dir, "shop", "README"), "")
	before, every := p.contents(), strings.Join(hosts.Names(), ",")
	p.says(p.must("setup", "--host", every, "--wake", "--allow-tools"), "--allow-tool=lineage")
	p.says(p.must("setup"), "Nothing to change", "The lineage tools are allowed in Claude Code, Codex, ")
	for _, name := range []string{"copilot", "qwen", "opencode", "kilo", "pi", "gemini"} {
		output, _ := p.Run("setup", "--host", name, "--json")
		p.says(output, `"wake":true`)
	}
	output, _ := p.Run("doctor")
	if got := strings.Count(output, "registered for all your projects, and notices may "); got != len(hosts.Names())-1 { // Codex waits for trust
		t.Errorf("%d hosts are in order:\n%s", got, output)
	}
	if got := strings.Count(output, "may hold its agents' stops"); got != 3 {
		t.Errorf("Copilot CLI, Cursor and Gemini CLI cannot be woken, but %d hosts are said to only hold:\n%s", got, output)
	}
	p.must("setup", "--host", every, "--project", "shop")
	p.must("setup", "--undo")
	p.must("setup", "--undo", "--project", "shop")
	if after := p.contents(); !maps.Equal(before, after) {
		t.Errorf("the undo left %q", after)
	}
}

func TestTwoHostsShareAProjectsServer(t *testing.T) {
	p := newPatient(t)
	nodetest.WriteFile(t, filepath.Join(p.Dir, "shop", "README"), "")
	shop := p.in("shop")
	shop.must("setup", "--project", "--host", "claude,copilot")
	shop.must("setup", "--project", "--host", "copilot", "--undo")
	shop.expect(node, "claude", doctor.OK, "for "+shop.Dir)
	shop.expect(node, "copilot", "", "")
}

func TestOtherWorktreesAreNamed(t *testing.T) {
	p := newPatient(t)
	nodetest.Git(t, p.Dir, "init", "-q", "shop")
	main, nested := p.in("shop"), p.in("shop/trees/a")
	nodetest.Git(t, main.Dir, "commit", "-q", "--allow-empty", "-m", "first")
	p.says(main.must("setup", "--project"), "A worktree that you make later")
	nodetest.Git(t, main.Dir, "worktree", "add", "-q", "trees/a")
	p.says(main.must("setup", "--project"), "does not set up", "lineage-node setup --project "+nested.Dir)
	main.expect(node, "claude", doctor.Warning, "1 other worktree of this repository: "+nested.Dir)
	fix := nested.expect(node, "claude", doctor.Failed, "set up for "+main.Dir+", but not for this worktree").Fix
	p.must(strings.Fields(fix)[1:]...)
	main.expect(node, "claude", doctor.OK, "registered")
	p.says(main.must("setup", "--project", "--undo"), "--undo --project "+nested.Dir)

	nodetest.WriteFile(t, filepath.Join(main.Dir, ".claude", "settings.local.json"), `{"disableAllHooks": true}`)
	nested.expect(node, "claude", doctor.Failed, "switched off in "+main.Dir+"/.claude/")
	p.says(nested.must("setup", "--project", "--host", "codex"), "run this too: lineage-node setup --host codex --project "+main.Dir+"\n")
}

func TestReadOnlySettingsAreEditedByHand(t *testing.T) {
	p := newPatient(t)
	settings := filepath.Join(p.Dir, ".claude", "settings.json")
	nodetest.Check(t, os.Chmod(settings, 0o444))
	output, _ := p.Run("setup")
	p.says(output, "read-only; make by hand the edit that --dry-run shows")
	p.says(p.expect(node, "claude", doctor.Failed, "lacks the hooks").Fix, "--dry-run")

	output, _ = p.Run("setup", "--dry-run")
	var byHand strings.Builder
	for line := range strings.Lines(output) {
		if added, isAdded := strings.CutPrefix(line, "    +"); isAdded {
			byHand.WriteString(added)
		}
	}
	nodetest.Check(t, os.Remove(settings))
	nodetest.Check(t, os.WriteFile(settings, []byte(byHand.String()), 0o444))
	p.expect(node, "claude", doctor.OK, "registered")
}

func TestWhenAHostWasHeardAndWhatVersionItIs(t *testing.T) {
	p := newPatient(t)
	fake := filepath.Join(t.TempDir(), "claude")
	asked := fake + ".asked"
	install := func(version string) {
		nodetest.Check(t, os.WriteFile(fake, []byte("#!/bin/sh\n: >\"$0.asked\"\necho '"+version+" (Claude Code)'\n"), 0o700))
	}
	install("99.0.0")
	p.Env = append(p.Env, "PATH="+filepath.Dir(fake))
	p.must("setup")
	p.Serve()
	p.expect(node, "claude", doctor.OK, "the node has no hook from it") // for all of doctor's own
	p.Hook("claude", []byte(hosts.ExamplePayload))
	p.Hook("codex", []byte("not JSON"))
	p.must("stop")
	p.Serve()
	p.Hook("codex", []byte("still not JSON"))
	p.expect(node, "claude", doctor.OK, "last heard")
	p.says(p.must("status"), "last heard")
	if _, err := os.Stat(asked); err == nil {
		t.Error("a host whose hooks are in order was asked for its version")
	}

	p.Hook("claude", []byte("not JSON"))
	tested := hosts.Named("claude").Tested
	p.expect(node, "host version", doctor.Warning, "99.0.0 is newer than the tested "+tested+", and the node has rejected 1 hook")
	for _, version := range []string{tested, "2.1.99", "unknown"} {
		install(version)
		p.expect(node, "host version", "", "")
	}
}
