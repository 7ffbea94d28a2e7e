//go:build unix

package cli_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// withBrowser gives a machine a browser that notes the address it was given, and returns a reader of it.
func withBrowser(t *testing.T, m *nodetest.Machine) (opened func() string) {
	t.Helper()
	program, log := filepath.Join(m.Dir, "my browser"), filepath.Join(m.Dir, "opened")
	nodetest.WriteFile(t, program, "#!/bin/sh\necho \"$1\" >> \"$HOME/opened\"\n")
	nodetest.Check(t, os.Chmod(program, 0o700))
	m.Env = append(m.Env, "BROWSER="+program)
	return func() string { text, _ := os.ReadFile(log); return strings.TrimSpace(string(text)) }
}

// dashboardStatus is the HTTP status with which the address's token is answered.
func dashboardStatus(t *testing.T, address string) int {
	t.Helper()
	base, token, _ := strings.Cut(strings.TrimSpace(address), "/#token=")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, base+"/api/picture", nil)
	nodetest.Check(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	nodetest.Check(t, err)
	response.Body.Close()
	return response.StatusCode
}

func TestOpenGivesTheBrowserATicketAndTheUserTheToken(t *testing.T) {
	m := nodetest.NewMachine(t)
	m.Serve()
	if output, code := m.Run("open"); code != 0 || !strings.Contains(output, "#token=") || !strings.Contains(output, "No browser was opened") {
		t.Errorf("without a browser, open gave %d %s", code, output)
	}
	opened := withBrowser(t, m)
	m.Run("open", "--print")
	if opened() != "" {
		t.Error("--print started the browser")
	}
	address, _ := m.Run("open")
	nodetest.Eventually(t, "the browser has been started", func() bool { return opened() != "" })
	if status := dashboardStatus(t, address); status != http.StatusOK || !strings.Contains(opened(), "/#ticket=") {
		t.Errorf("%s gives %d, and the browser got %s", address, status, opened())
	}
}

func TestOpenStartsANodeOnlyIfAHookWould(t *testing.T) {
	m := nodetest.NewMachine(t)
	m.Serve().Crash() // which leaves its endpoint file
	if output, code := m.Run("open"); code != 1 || !strings.Contains(output, "lineage-node serve") && !strings.Contains(output, "does not answer") {
		t.Errorf("with autostart off, open gave %d %s", code, output)
	}
	m.Env = append(m.Env, "LINEAGE_AUTOSTART=1")
	defer m.Run("stop")
	output, _ := m.Run("open", "--json")
	var printed struct{ URL string }
	if err := json.Unmarshal([]byte(output), &printed); err != nil || dashboardStatus(t, printed.URL) != http.StatusOK {
		t.Errorf("open gave %s", output)
	}
}

func TestDemoOpenServesUntilInterruptedAndLeavesNothing(t *testing.T) {
	m := nodetest.NewMachine(t)
	opened, scratch := withBrowser(t, m), nodetest.TempDir(t)
	m.Env = append(m.Env, "TMPDIR="+scratch)
	command := m.Command("lineage-node", "demo", "--open")
	output, err := command.StdoutPipe()
	nodetest.Check(t, err)
	nodetest.Check(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })

	lines := bufio.NewScanner(output)
	for lines.Scan() && !strings.Contains(lines.Text(), "#token=") {
		continue
	}
	if status := dashboardStatus(t, lines.Text()); status != http.StatusOK {
		t.Errorf("the demo's dashboard gives %d", status)
	}
	for lines.Scan() && !strings.Contains(lines.Text(), "LINEAGE_HOME=") {
		continue
	}
	nodetest.Eventually(t, "the command that it suggests lists the demo's agents", func() bool {
		suggested := m.Command("/bin/sh", "-c", lines.Text())
		suggested.Env = append(suggested.Env, "PATH="+nodetest.Programs(t))
		tree, _ := suggested.Output()
		return strings.Contains(string(tree), "billing")
	})
	nodetest.Eventually(t, "the browser has been started", func() bool { return opened() != "" })
	nodetest.Check(t, command.Process.Signal(os.Interrupt))
	nodetest.Check(t, command.Wait())
	left, _ := os.ReadDir(scratch)
	if _, err := os.Stat(string(m.Home)); err == nil || len(left) > 0 {
		t.Errorf("the demo made the user's home, or left %v", left)
	}
}
