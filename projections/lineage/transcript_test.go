package lineage_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/internal/view"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/reducer"
)

// TestTranscripts runs the scenarios in testdata. Each begins with "# title", and has these lines:
//
//	claude|codex|cursor EVENT key=value...   a hook; the session is r unless the line says otherwise
//	file PATH JSON                           a host file becomes readable
//	clock DURATION                           moves the hosts' clock
//	spooled HOST EVENT ...                   a hook that arrives after the fact
//	sweep DURATION                           forgets what has been silent that long
//	expect CONVERSATION key=value...         what must hold now
func TestTranscripts(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no transcripts")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, scenario := range strings.Split("\n"+string(text), "\n# ")[1:] {
			title, lines, _ := strings.Cut(scenario, "\n")
			t.Run(filepath.Base(file)+"/"+title, func(t *testing.T) { play(t, lines) })
		}
	}
}

type stage struct {
	*testing.T
	tree     *reducer.Projection[*lineage.Tree, reducer.Input]
	disk     hosts.RecordedDisk
	now      events.Time
	position uint64
	outcome  string
}

func play(t *testing.T, lines string) {
	tree, _ := reducer.New(lineage.Definition(), 1)
	s := &stage{T: t, tree: tree, now: 1000 * events.Day}
	if !strings.Contains(lines, "expect ") {
		t.Fatal("the scenario expects nothing")
	}
	for line := range strings.Lines(lines) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "file":
			s.disk.Add(words[1], words[2])
		case words[0] == "clock":
			s.now += s.span(words[1])
		case words[0] == "sweep":
			cutoff := s.now - s.span(words[1])
			s.apply(&events.Swept{CutoffAt: cutoff, Conversations: tree.State.Silent(cutoff)})
		case words[0] == "expect":
			s.expect(words[1], words[2:])
		case words[0] == "spooled":
			s.hook(words[1], words[2], words[3:], events.ViaSpool)
		default:
			s.hook(words[0], words[1], words[2:], "")
		}
	}
}

func (s *stage) span(text string) events.Time {
	d, err := time.ParseDuration(text)
	if err != nil {
		s.Fatal(err)
	}
	return events.Time(d.Milliseconds())
}

var fieldNames = map[string]string{
	"agent": "agent_id", "session": "session_id", "as": "conversation_id", "tool": "tool_name", "call": "tool_use_id",
	"in": "tool_input", "out": "tool_response", "transcript": "transcript_path", "handle": "subagent_id", "roots": "workspace_roots",
}

func (s *stage) hook(host, event string, settings []string, via events.Via) {
	fields := map[string]json.RawMessage{"hook_event_name": quote(event), "cwd": quote("/w")}
	if host != "cursor" {
		fields["session_id"] = quote("r")
	}
	if host == "claude" {
		fields["transcript_path"] = quote("/t/r.jsonl")
	}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		if fields[cmp.Or(fieldNames[key], key)] = quote(value); strings.ContainsAny(value[:1], `{["`) {
			fields[cmp.Or(fieldNames[key], key)] = json.RawMessage(value)
		}
	}
	payload, err := json.Marshal(fields)
	if err != nil {
		s.Fatal(err)
	}
	s.now++
	d := hosts.Reduce(payload, hosts.Arrival{ID: fmt.Sprint("event-", s.position), Host: host, ObservedAt: s.now, Disk: &s.disk})
	if d.Rejected != nil {
		s.Fatalf("%s was rejected: %s", payload, d.Rejected.Reason)
	}
	d.Mark(via)
	s.apply(d.Hook)
}

func quote(text string) json.RawMessage { return json.RawMessage(strconv.Quote(text)) }

func (s *stage) apply(body events.Body) {
	s.position++
	outcome, _ := s.tree.Apply(reducer.Input{Position: s.position, Record: events.Record{At: s.now, Body: body}}, nil)
	s.outcome = outcome.Status
}

func (s *stage) expect(conversation string, wants []string) {
	tree := s.tree.State
	a, known := tree.Agent(conversation)
	have := map[string]string{"is": "absent", "outcome": s.outcome}
	if known {
		have["is"], have["state"], have["label"] = "unplaced", string(tree.State(a, s.now)), a.Label()
	}
	if l, placed := view.Lineage(tree, a).Get(); placed {
		ids := func(agents []lineage.Agent) (list string) {
			for _, peer := range agents {
				list += "," + peer.Conversation
			}
			return strings.TrimPrefix(list, ",")
		}
		have["is"], have["parent"], have["root"], have["depth"], have["by"] = "placed", l.Parent, l.Root, strconv.Itoa(l.Depth), l.Resolution
		have["siblings"], have["children"], have["roots"] = ids(tree.Siblings(a, s.now)), ids(tree.Children(a, s.now)), ids(tree.Roots(a, s.now))
		if l.Subagent != nil {
			have["call"] = l.Subagent.ToolCallID
		}
	}
	for _, want := range wants {
		if key, value, _ := strings.Cut(want, "="); have[key] != value {
			s.Errorf("after record %d, %s has %s=%s, want %s", s.position, conversation, key, have[key], value)
		}
	}
}
