package nodetest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"

	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/home"
)

var built struct {
	sync.Once
	dir string
	err error
}

// Programs builds lineage-node and lineage-hook, and returns their folder. The folder is the same
// for every test package of a checkout, so the go command links them only when they have changed.
func Programs(t testing.TB) string {
	t.Helper()
	top := Repository(t)
	built.Do(func() {
		built.dir = filepath.Join(os.TempDir(), fmt.Sprintf("lineage-test-programs-%d-%x", os.Getuid(), xxhash.Sum64String(top)))
		lock := flock.New(built.dir + ".lock")
		if built.err = lock.Lock(); built.err != nil {
			return
		}
		defer lock.Close()
		build := exec.Command("go", "build", "-o", built.dir+string(filepath.Separator), "./cmd/lineage-node", "./cmd/lineage-hook")
		build.Dir = top
		if output, err := build.CombinedOutput(); err != nil {
			built.err = fmt.Errorf("%w\n%s", err, output)
		}
	})
	Check(t, built.err)
	return built.dir
}

// Machine runs the built programs with a scratch HOME and nothing of the real environment.
type Machine struct {
	// Dir is HOME and the working directory. Home lies within it.
	Dir  string
	Home home.Home
	Env  []string
	// Patience is how long a node may take to become ready.
	Patience time.Duration
	t        testing.TB
	// latest is the node that the stop command would end.
	latest *atomic.Pointer[Process]
}

// NewMachine prepares one on which no node runs, and no hook starts one.
func NewMachine(t testing.TB) *Machine {
	t.Helper()
	m := &Machine{Dir: TempDir(t), Patience: patience, t: t, latest: new(atomic.Pointer[Process])}
	m.Home = home.Home(filepath.Join(m.Dir, "state"))
	m.Env = Environment(t, m.Dir, m.Home)
	return m
}

// Environment is a cleared environment whose PATH has the built programs and git.
func Environment(t testing.TB, userHome string, dir home.Home) []string {
	t.Helper()
	path := []string{Programs(t), "/usr/bin", "/bin"}
	if git, err := exec.LookPath("git"); err == nil {
		path = append(path, filepath.Dir(git))
	}
	return []string{
		"PATH=" + strings.Join(path, string(os.PathListSeparator)), "HOME=" + userHome, "USERPROFILE=" + userHome,
		"LINEAGE_HOME=" + string(dir), "LINEAGE_AUTOSTART=0", "LINEAGE_NATS_ADDR=" + freePort, "LINEAGE_HTTP_ADDR=" + freePort,
	}
}

// Command prepares one of the built programs, or the program at an absolute path.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(Programs(m.t), program)
	}
	if node := m.latest.Load(); node != nil && len(args) > 0 && args[0] == "stop" {
		node.expect(syscall.SIGTERM)
		if slices.Contains(args, "--force") {
			node.expect(os.Kill)
		}
	}
	command := exec.Command(program, args...)
	command.Dir, command.Env = m.Dir, m.Env
	return command
}

// Run runs lineage-node, and returns all that it printed and its exit code.
func (m *Machine) Run(args ...string) (output string, code int) {
	m.t.Helper()
	command := m.Command("lineage-node", args...)
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		Check(m.t, err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// Hook runs the forwarder, which must exit 0 with JSON, and returns the text that it shows.
func (m *Machine) Hook(host string, payload []byte) string {
	m.t.Helper()
	command := m.Command("lineage-hook", "--host", host)
	command.Stdin = bytes.NewReader(payload)
	answer, err := command.Output()
	Check(m.t, err)
	return Shown(m.t, answer)
}

// Session plays a session whose hooks go through the forwarder.
func (m *Machine) Session(root string) *Session {
	return &Session{Root: root, Cwd: m.Dir, Deliver: func(p Payload) string { return m.Hook("claude", p.JSON()) }}
}

// Server is a lineage-node serve process, with a client. It is killed when the test ends.
type Server struct {
	*client.Client
	*Process
}

// Serve starts a node and waits until it is ready.
func (m *Machine) Serve() *Server {
	m.t.Helper()
	return m.Launch(m.Command("lineage-node", "serve"))
}

// Launch is [Machine.Serve] for a command of the caller's.
func (m *Machine) Launch(command *exec.Cmd) *Server {
	m.t.Helper()
	s := &Server{Process: StartProcess(m.t, command)}
	m.latest.Store(s.Process)
	ready := within(m.Patience, func() bool {
		if s.Exited() {
			m.t.Fatal("the node ended before it was ready")
		}
		endpoint, _ := m.Home.Endpoint()
		return endpoint.PID == s.Pid
	})
	if !ready {
		m.t.Fatalf("the node is not ready after %s: %s", m.Patience, s.dump())
	}
	var err error
	s.Client, err = client.Connect(client.Config{Home: string(m.Home)})
	Check(m.t, err)
	m.t.Cleanup(s.Close)
	return s
}

// Stop ends the node cleanly, waits for it, and closes the client.
func (s *Server) Stop() {
	s.Process.Stop()
	s.Close()
}

// Crash kills the node, waits for it, and closes the client.
func (s *Server) Crash() {
	s.Process.Crash()
	s.Close()
}

// Git runs git in a folder with no configuration but its own.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{
		"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main", "-c", "protocol.file.allow=always",
	}, args...)...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// WriteFile writes a file, and the folders above it.
func WriteFile(t testing.TB, name, text string) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(name), 0o750))
	Check(t, os.WriteFile(name, []byte(text), 0o600))
}
