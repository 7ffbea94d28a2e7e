package faulttests

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lineage-node/lineage-node/internal/hook/bell"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// sleeper plays a session of Claude Code or Codex through real forwarders. A person prompts it only
// once, so nothing but a ring brings it a notice, and nothing refills its budget.
type sleeper struct {
	*worker
	machine *nodetest.Machine
	host    string
	begun   map[string]*atomic.Int64
	// forwarder is the command of its hooks.
	forwarder *exec.Cmd
	// watches is set once Claude Code has been told of its bell.
	watches bool
	// signals is how many touches of the bell, or runs of codex, the host has acted on.
	// A node that starts may repeat a touch, so
	// rings counts only those that began a turn.
	signals, rings int
	// holds counts the held stops of its subagent.
	holds int
	// unread has the texts of the root's notices that no hook has printed.
	unread []string
}

// installCodex gives the machine's nodes a codex that only notes for which thread it was run.
func installCodex(machine *nodetest.Machine) error {
	machine.Env[0] = "PATH=" + machine.Dir + string(os.PathListSeparator) + strings.TrimPrefix(machine.Env[0], "PATH=")
	return os.WriteFile(filepath.Join(machine.Dir, "codex"), []byte("#!/bin/sh\necho >> \"$HOME/queued-$3\"\n"), 0o700)
}

// newSleeper takes turns between the hosts, by the number.
func (d *dormitory) newSleeper(number int) *sleeper {
	machine := d.machine
	s := &sleeper{machine: machine, begun: d.begun, host: []string{"claude", "codex"}[number%2]}
	s.worker = &worker{load: d.load, dice: dice(uint64(number)), wakes: true}
	s.session = &nodetest.Session{Root: fmt.Sprint("root", number), Cwd: machine.Dir}
	s.forwarder = machine.Command("lineage-hook", "--host", s.host, "--wake")
	return s
}

func (s *sleeper) root() agent  { return agent{s.session.Root, s.session.Root} }
func (s *sleeper) child() agent { return agent{s.session.Root + "-a", s.session.Root} }

// hostAnswer is what a host makes of a forwarder's output and exit code.
type hostAnswer struct {
	Decision           string
	HookSpecificOutput struct {
		AdditionalContext string
		WatchPaths        []string
	}
	beginsTurn bool
}

func (s *sleeper) hook(p nodetest.Payload) (answer hostAnswer) {
	speaker := s.root()
	if p.Agent != "" {
		speaker = s.child()
	} else if s.host == "codex" {
		p.Transcript = s.machine.Dir + "/sessions/rollout-2026-01-05T10-00-00-" + s.session.Root + ".jsonl"
	}
	command := copyOf(s.forwarder)
	command.Stdin = bytes.NewReader(p.JSON())
	if count := s.begun[p.Event]; count != nil {
		count.Add(1)
	}
	began := time.Now()
	printed, err := command.Output()
	answer.beginsTurn = p.File != "" && command.ProcessState.ExitCode() == 2
	if err != nil && !answer.beginsTurn || json.Unmarshal(printed, &answer) != nil {
		s.t.Errorf("a forwarder broke its host at %s: %v, with the answer %q", p.Event, err, printed)
	}
	s.watches = s.watches || len(answer.HookSpecificOutput.WatchPaths) > 0
	shown := noticeText.FindAllString(answer.HookSpecificOutput.AdditionalContext, -1)
	s.unread = slices.DeleteFunc(s.unread, func(text string) bool { return slices.Contains(shown, text) })
	// Only a call can be found in the journal.
	note(&s.history, &s.hooks, hookCall{
		call: cmp.Or(p.CallID, p.Event), acknowledged: p.CallID != "", speaker: speaker, shown: shown, took: time.Since(began),
	})
	return answer
}

func (s *sleeper) prompt(text string) hostAnswer {
	p := s.session.Payload("UserPromptSubmit", "")
	p.Prompt = text
	return s.hook(p)
}

func (s *sleeper) beginTurn() {
	s.hook(s.session.Payload("SessionStart", ""))
	s.prompt("Go on.")
}

func (s *sleeper) endTurn() { s.hook(s.session.Payload("Stop", "")) }

// mostWakes is how many waking notices one agent is sent, one after another.
const mostWakes = lineage.WakeBudget + 2

// runSubagent has a waking notice come just before each stop, until one is not held.
func (s *sleeper) runSubagent() {
	name := s.child().conversation
	s.hook(s.session.Call("", map[string]string{"claude": "Agent", "codex": "spawn_agent"}[s.host], "{}"))
	s.hook(s.session.Payload("SubagentStart", name))
	for left := 1 + s.dice.IntN(mostWakes); ; left-- {
		if left > 0 {
			s.publish(agent{conversation: name}, 1)
		}
		answer := s.hook(s.session.Payload("SubagentStop", name))
		if answer.Decision == "" && answer.HookSpecificOutput.AdditionalContext == "" {
			return
		}
		s.holds++
		s.hook(s.session.Call(name, "Read", "{}"))
	}
}

// sleep has the idle root sent waking notices, each when the one before has come or seems not to.
func (s *sleeper) sleep(ctx context.Context) {
	for range 1 + s.dice.IntN(mostWakes) {
		if sent := s.publish(agent{conversation: s.session.Root}, 1); sent.id != "" {
			s.unread = append(s.unread, sent.text)
		}
		patience, cancel := context.WithTimeout(ctx, 400*time.Millisecond)
		s.listen(patience)
		cancel()
	}
}

// listen answers rings for as long as a notice is unread and one may come.
func (s *sleeper) listen(ctx context.Context) {
	for len(s.unread) > 0 && s.rings < lineage.WakeBudget && ctx.Err() == nil {
		if s.countSignals() > s.signals {
			s.signals++
			s.answerSignal()
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (s *sleeper) bell() string { return string(bell.Of(s.machine.Home, s.host, s.session.Root)) }

// countSignals says how often the bell has been touched, or codex has been run.
func (s *sleeper) countSignals() int {
	name := s.bell()
	if s.host == "codex" {
		name = filepath.Join(s.machine.Dir, "queued-"+s.session.Root)
	}
	lines, _ := os.ReadFile(name) // there may be none yet
	return bytes.Count(lines, []byte("\n"))
}

func (s *sleeper) answerSignal() {
	text := hosts.RingText
	if s.host == "claude" {
		changed := s.session.Payload("FileChanged", "")
		changed.File, changed.Turn = s.bell(), ""
		if !s.watches || !s.hook(changed).beginsTurn {
			return
		}
		text = "<task-notification>\n<summary>Stop hook feedback</summary>\n</task-notification>\n<system-reminder>\n" +
			`Stop hook blocking error from command "FileChanged": ` + text + "\n</system-reminder>"
	}
	s.rings++
	if s.prompt(text).Decision != "block" {
		s.endTurn()
	}
}

// felt gives what the root and its subagent have been put through.
func (s *sleeper) felt() []disturbance {
	root := disturbance{conversation: s.session.Root, signals: s.countSignals(), rings: s.rings}
	if s.host == "codex" {
		root.rings = root.signals // each is a prompt in its queue
	}
	return []disturbance{root, {conversation: s.child().conversation, holds: s.holds}}
}
