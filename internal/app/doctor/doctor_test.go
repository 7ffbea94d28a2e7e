//go:build unix

package doctor_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/app/doctor"
	"github.com/lineage-node/lineage-node/internal/base/release"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// patient is a machine with Claude Code's folder, on which hooks may start a node.
type patient struct {
	*nodetest.Machine
	t *testing.T
}

func newPatient(t *testing.T) patient {
	p := patient{nodetest.NewMachine(t), t}
	p.Env = append(p.Env, "LINEAGE_AUTOSTART=1", "PATH="+nodetest.Programs(t)) // no host of this machine is on it
	nodetest.WriteFile(t, filepath.Join(p.Dir, ".claude", "settings.json"), "{}\n")
	t.Cleanup(func() { p.Run("stop", "--force") })
	return p
}

func (p patient) must(args ...string) string {
	p.t.Helper()
	output, code := p.Run(args...)
	if code != 0 {
		p.t.Fatalf("%v exited %d: %s", args, code, output)
	}
	return output
}

// expect runs doctor, and returns the finding of one check.
func (p patient) expect(program, check string, state doctor.State, detail string) doctor.Finding {
	p.t.Helper()
	command := p.Command(program, "doctor", "--json")
	output, _ := command.Output() // the exit code is judged below
	var report struct{ Checks []doctor.Finding }
	nodetest.Check(p.t, json.Unmarshal(output, &report))
	var found doctor.Finding
	wantCode := 0
	for _, f := range report.Checks {
		if f.Check == check {
			found = f
		}
		if f.State == doctor.Failed {
			wantCode = 1
		}
		if (f.Fix == "") != (f.State == doctor.OK) {
			p.t.Errorf("a fix must come with exactly the warnings and failures: %+v", f)
		}
	}
	if found.State != state || !strings.Contains(found.Detail, detail) || command.ProcessState.ExitCode() != wantCode {
		p.t.Fatalf("want %s to be %s with %q; doctor exited %d: %s", check, state, detail, command.ProcessState.ExitCode(), output)
	}
	return found
}

const node = "lineage-node"

func TestFromInstallToUndo(t *testing.T) {
	p := newPatient(t)
	if output := p.must("setup", "--dry-run"); !strings.Contains(output, "lineage-hook --host claude") {
		t.Errorf("a dry run printed %s", output)
	}
	fix := p.expect(node, "claude", doctor.Failed, "not set up").Fix
	p.must(strings.Fields(fix)[1:]...)
	p.expect(node, "claude", doctor.OK, "registered")
	p.expect(node, "round trip", doctor.OK, "journaled")
	if tree := p.must("tree", "--all", "--json"); strings.Contains(tree, "conversation") {
		t.Errorf("doctor left an agent: %s", tree)
	}
	p.must("setup", "--undo")
	p.expect(node, "claude", doctor.Failed, "not set up")

	p.must("setup", "--project")
	p.expect(node, "claude", doctor.OK, "for "+p.Dir)
}

func TestAnAgentOfAnyHostCanRunDoctor(t *testing.T) {
	p := newPatient(t)
	p.Env = append(p.Env, "COPILOT_CLI=1")
	p.expect(node, "round trip", doctor.OK, "journaled")
}

func TestHostsThatWillNotRunTheHooks(t *testing.T) {
	p := newPatient(t)
	settings := filepath.Join(p.Dir, ".claude", "settings.json")
	nodetest.WriteFile(t, settings, "{\n\"disableAllHooks\" true}")
	if output, code := p.Run("setup", "--host", "claude,codex"); code != 1 || !strings.Contains(output, settings+": line 2") {
		t.Errorf("setup exited %d: %s", code, output)
	}
	p.expect(node, "claude", doctor.Failed, settings+": line 2")
	p.expect(node, "codex", doctor.Failed, "12 hooks that you have not trusted")

	nodetest.WriteFile(t, settings, `{"disableAllHooks": true}`)
	p.must("setup")
	p.expect(node, "claude", doctor.Failed, "switched off")
}

func TestTroubleWithTheNode(t *testing.T) {
	p := newPatient(t)
	p.Env = append(p.Env, "LINEAGE_NATS_ADDR=nonsense")
	p.expect(node, "node", doctor.Failed, "LINEAGE_NATS_ADDR must be")
	p.Env = append(p.Env, "LINEAGE_NATS_ADDR=127.0.0.1:0", "LINEAGE_AUTOSTART=0")
	p.expect(node, "spool", doctor.Failed, "wait for the node")
	nodetest.Check(t, p.Home.NoteVerification(api.Verification{Verdict: "diverged", At: time.Now(), Position: 7}))
	p.expect(node, "verification", doctor.Failed, "position 7")

	p.Serve()
	p.Hook("claude", []byte("not JSON"))
	p.expect(node, "rejected hooks", doctor.Warning, "not a JSON object")
	p.expect(node, "spool", doctor.OK, "")
}

func TestOtherPrograms(t *testing.T) {
	p := newPatient(t)
	p.must("setup")
	p.Serve()
	folder := t.TempDir()
	program, err := os.ReadFile(filepath.Join(nodetest.Programs(t), node))
	nodetest.Check(t, err)
	newer := filepath.Join(folder, node)
	nodetest.Check(t, os.WriteFile(newer, program, 0o700))
	p.expect(newer, "claude", doctor.Failed, "names a program other than this one")
	if version := p.must("--version"); strings.Contains(version, "devel") || strings.Contains(version, "+dirty") {
		p.expect(newer, "node", doctor.Warning, "older than this program")
	}

	// A forwarder that answers its host and reaches no node must not pass.
	nodetest.Check(t, os.WriteFile(filepath.Join(folder, "lineage-hook"), []byte("#!/bin/sh\necho {}\n"), 0o700))
	p.expect(newer, "round trip", doctor.Failed, "")
	p.expect(newer, "programs", doctor.Warning, "lineage-hook is {}")
}

func TestOtherBuild(t *testing.T) {
	for _, c := range []struct {
		status api.Status
		want   string
	}{
		{api.Status{Release: release.Version(), StartedAt: time.Now()}, ""},
		{api.Status{Release: release.Version(), StartedAt: time.Unix(0, 0)}, "the running node is older"},
		{api.Status{Release: "v0.0.1", StartedAt: time.Now()}, "the running node is v0.0.1"},
	} {
		if got := doctor.OtherBuild(c.status); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v gave %q, want %q", c.status, got, c.want)
		}
	}
}

func TestAnOlderInstallationIsToldToRunSetupAgain(t *testing.T) {
	p := newPatient(t)
	settings := filepath.Join(p.Dir, ".claude", "settings.json")
	p.must("setup")
	var older struct {
		Hooks map[string]json.RawMessage `json:"hooks"`
	}
	text, err := os.ReadFile(settings)
	nodetest.Check(t, err)
	nodetest.Check(t, json.Unmarshal(text, &older))
	delete(older.Hooks, "PermissionRequest")
	text, err = json.Marshal(older)
	nodetest.Check(t, err)
	nodetest.WriteFile(t, settings, string(text))

	fix := p.expect(node, "claude", doctor.Failed, "lacks the hooks for PermissionRequest, so run setup again").Fix
	p.must(strings.Fields(fix)[1:]...)
	p.expect(node, "claude", doctor.OK, "registered")
}
