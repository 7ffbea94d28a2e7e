//go:build unix

package proximity_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/plugins/proximity"
)

// shop is a repository with the worktrees shop, shop-a and shop-b, and a node, all real. Its files
// cart.go and pay.go have forty lines each.
type shop struct {
	*nodetest.Machine
	node *nodetest.Server
	t    *testing.T
}

func newShop(t *testing.T, env ...string) *shop {
	s := &shop{Machine: nodetest.NewMachine(t), t: t}
	s.sh("", `git config --global user.name Test; git config --global user.email test@example.com
		git init -qb main shop; cd shop; mkdir src; echo package cart > src/cart.go; seq 40 | tee cart.go > pay.go; echo '*.log' > .gitignore
		save; git worktree add -q ../shop-a; git worktree add -q ../shop-b`)
	s.Env = append(s.Env, env...)
	s.node = s.Serve()
	return s
}

func (s *shop) path(name string) string       { return s.Dir + "/" + name }
func (s *shop) git(in string, args ...string) { nodetest.Git(s.t, s.path(in), args...) }

// sh runs a script that may call "line NUMBER TEXT FILE", and "save" to commit.
func (s *shop) sh(in, script string) {
	s.t.Helper()
	const helpers = `line() { text=$(sed "$1s/.*/$2/" "$3"); echo "$text" > "$3"; }; save() { git add -A; git commit -qm work; }; `
	command := s.Command("/bin/sh", "-ec", helpers+script)
	command.Dir = s.path(in)
	if output, err := command.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// session is a root with its subagents.
type session struct {
	*nodetest.Session
	shop *shop
}

func (s *shop) root(id, in string, children ...string) session {
	played := s.Session(id)
	played.Cwd = s.path(in)
	played.Send("SessionStart", "")
	return session{played.Spawn("", children...), s}
}

// call has the hooks of a tool around a script.
func (s session) call(agent, tool, key, value, script string) (shown string) {
	s.shop.t.Helper()
	input, _ := json.Marshal(map[string]string{key: value})
	p := s.Call(agent, tool, string(input))
	shown = s.Deliver(p)
	s.shop.sh(strings.TrimPrefix(s.Cwd, s.shop.Dir), script)
	p.Event = "PostToolUse"
	return shown + s.Deliver(p)
}

// edit changes one line of a file, or makes the file.
func (s session) edit(agent, file string, line int) string {
	s.shop.t.Helper()
	name, text := words.ForShell(s.shop.path(file)), "by-"+s.Root+agent
	return s.call(agent, "Edit", "file_path", s.shop.path(file), fmt.Sprintf("test -e %[1]s || echo > %[1]s; line %d %s %[1]s", name, line, text))
}

// run waits as a host does before its command starts, since a file's time may lag by a tick.
func (s session) run(agent, script string) string {
	s.shop.t.Helper()
	return s.call(agent, "Bash", "command", script, "sleep 0.02; "+script)
}

// hears works until it is shown something.
func (s session) hears(agent string) (shown string) {
	s.shop.t.Helper()
	nodetest.Eventually(s.shop.t, s.Root+" "+agent+" is told", func() bool {
		shown = s.Work(agent)
		return shown != ""
	})
	return shown
}

func (s *shop) silent(what string, texts ...string) {
	s.t.Helper()
	if text := strings.Join(texts, ""); text != "" {
		s.t.Errorf("%s was not silent: %s", what, text)
	}
}

func (s *shop) has(text string, wants ...string) {
	s.t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			s.t.Errorf("want %q in %q", want, text)
		}
	}
}

func (s *shop) warned(text string, wants ...string) {
	s.t.Helper()
	s.has(text, wants...)
	if strings.Count(text, "\nn-") != 1 {
		s.t.Errorf("want one warning, got %q", text)
	}
}

func (s *shop) ask(into any, args ...string) {
	s.t.Helper()
	output, _ := s.Run(append([]string{"proximity", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(output), into); err != nil || strings.HasPrefix(output, `{"error"`) {
		s.t.Fatal(output, err)
	}
}

func (s *shop) status(args ...string) (t proximity.Topology) {
	s.t.Helper()
	s.ask(&t, append([]string{"status"}, args...)...)
	return t
}

// awaitList waits until a list is as wanted, in any order.
func (s *shop) awaitList(list func() []string, want ...string) {
	s.t.Helper()
	slices.Sort(want)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(30 * time.Millisecond) {
		got := slices.Sorted(slices.Values(list()))
		if slices.Equal(got, want) {
			return
		} else if time.Now().After(deadline) {
			s.t.Fatalf("got %q, want %q\n%s", got, want, s.node.Log())
		}
	}
}

// awaitVerdicts takes them as in "cart.go clean".
func (s *shop) awaitVerdicts(want ...string) {
	s.t.Helper()
	s.awaitList(func() (got []string) {
		for _, o := range s.status().Overlaps {
			got = append(got, o.Path+" "+o.Verdict)
		}
		return got
	}, want...)
}

// awaitChanges takes them as in "one shop-a/cart.go unmerged".
func (s *shop) awaitChanges(want ...string) {
	s.t.Helper()
	s.awaitList(func() (got []string) {
		var all proximity.Changes
		s.ask(&all, "changes")
		for _, c := range all.Changes {
			got = append(got, fmt.Sprintf("%s %s/%s %s", c.Conversation, strings.TrimPrefix(c.Worktree, s.Dir+"/"), c.Path, c.State))
		}
		return got
	}, want...)
}

func (s *shop) notices(state string) []api.Notice {
	s.t.Helper()
	all, err := s.node.List(s.t.Context(), api.ListRequest{State: state})
	nodetest.Check(s.t, err)
	return all
}

func (s *shop) restart() {
	s.node.Stop()
	s.node = s.Serve()
}

func (s *shop) verifies() {
	s.t.Helper()
	if output, code := s.Run("verify"); code != 0 || !strings.Contains(output, "the state of the plugin proximity") {
		s.t.Errorf("verify gives %s", output)
	}
	status, err := s.node.Status(s.t.Context())
	if err != nil || status.Plugins[0].Failures > 0 {
		s.t.Errorf("the plugin is %+v (%v)", status.Plugins, err)
	}
}
