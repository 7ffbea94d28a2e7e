//go:build unix

package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// registerAll sets a host up, and gives a bench for each of its files.
func registerAll(t *testing.T, host Host, programs Programs) (all []*bench) {
	for _, setting := range host.Settings() {
		b := newBench(t, setting)
		b.Programs = programs
		b.do(b.Register, Add)
		b.do(b.Register, Keep)
		all = append(all, b)
	}
	return all
}

// runHook runs the command of the host's first event in a shell, for a user with this home.
func runHook(host Host, user string) (printed string, err error) {
	hooks := readJSON(host.hooksFile)
	shell := exec.Command("sh", "-c", stringOf(hooks.find(host.hookList().ours(hooks, host.Events(false)[0]).then("command"))))
	shell.Env = []string{"HOME=" + user}
	output, err := shell.Output()
	return string(output), err
}

func echoAt(t *testing.T, program string) {
	nodetest.Check(t, os.MkdirAll(filepath.Dir(program), 0o700))
	nodetest.Check(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"$@\"\n"), 0o700))
}

func TestAwkwardPathsStayOneArgument(t *testing.T) {
	for _, folder := range []string{"a b", "it's", `say "x"`, `back\slash`, "$HOME `id` *", "é\n;", "-x", "~"} {
		for _, inHome := range []bool{false, true} {
			user := t.TempDir()
			programs := Programs{Node: installed.Node, Hook: filepath.Join(user, folder, "lineage-hook")}
			if inHome {
				programs.userHome = user
			}
			echoAt(t, programs.Hook)
			host := hostIn(t, user, "codex")
			registerAll(t, host, programs)
			if printed, err := runHook(host, user); printed != "--host codex\n" {
				t.Errorf("the forwarder in %q printed %q, %v", folder, printed, err)
			}
		}
	}
}

func TestCopilotIsToldTheEventAndNeverOfAFailure(t *testing.T) {
	user := t.TempDir()
	host, programs := hostIn(t, user, "copilot"), Programs{Node: installed.Node, Hook: filepath.Join(user, "lineage-hook")}
	registerAll(t, host, programs)
	if printed, err := runHook(host, user); printed != "" || err != nil {
		t.Errorf("without a forwarder, the command printed %q, %v", printed, err)
	}
	echoAt(t, programs.Hook)
	if printed, _ := runHook(host, user); printed != "--host copilot --event "+host.Events(false)[0]+"\n" {
		t.Errorf("the forwarder was given %q", printed)
	}
}

func programsIn(user string) Programs {
	return Programs{Node: filepath.Join(user, "go/bin/lineage-node"), Hook: filepath.Join(user, "go/bin/lineage-hook"), userHome: user}
}

func TestSettingsWorkUnderAnotherHome(t *testing.T) {
	user, other := t.TempDir(), t.TempDir()
	echoAt(t, programsIn(other).Hook)
	for _, host := range hostsIn(t, user) {
		for _, b := range registerAll(t, host, programsIn(user)) {
			if b.Holds == "MCP server" && host.Setup.Server.Home == "" {
				continue
			}
			if strings.Contains(b.read(), user) {
				t.Errorf("%s names the home:\n%s", b.Path, b.read())
			}
			b.Programs = programsIn(other)
			b.do(b.Register, Keep)
		}
		if host.Setup.Hooks.Plugin != "" {
			continue
		}
		if printed, err := runHook(host, other); !strings.HasPrefix(printed, "--host "+host.Name) {
			t.Errorf("under another home, the hook of %s printed %q, %v", host.Name, printed, err)
		}
	}
}

func TestAHomeBehindALinkIsStillTheHome(t *testing.T) {
	user, link := t.TempDir(), filepath.Join(t.TempDir(), "home")
	nodetest.Check(t, os.Symlink(user, link))
	if got := (Programs{userHome: link}).spell(user+"/bin/lineage-hook", "~"); got != "~/bin/lineage-hook" {
		t.Errorf("got %s", got)
	}
	if got := (Programs{userHome: user}).spell(user+"2/lineage-hook", "~"); got != user+"2/lineage-hook" {
		t.Errorf("a folder beside the home gave %s", got)
	}
}

// Earlier releases wrote every path in full.
func TestPathsInFullAreStillOurs(t *testing.T) {
	user := t.TempDir()
	for _, host := range hostsIn(t, user) {
		for _, b := range registerAll(t, host, programsIn(user).inFull()) {
			b.Programs = programsIn(user)
			if needed, err := b.Needed(b.Setting); needed != Keep || err != nil {
				t.Errorf("%s needs to be %s: %v", b.Path, needed, err)
			}
			if host.Name == "codex" { // which would ask for trust again
				b.do(b.Register, Keep)
			} else {
				b.do(b.Register, Update)
			}
			b.do(b.Unregister, Remove)
		}
	}
	if left, _ := filepath.Glob(user + "/*/*.*"); slices.ContainsFunc(left, func(name string) bool { return readText(name) != "" }) {
		t.Errorf("the undo left %v", left)
	}
}
