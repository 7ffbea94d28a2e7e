//go:build unix

package hosts_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func beginsCall(r row) bool {
	return r.has(`"PreToolUse"`) || r.has(`"BeforeTool"`) || r.has(`"tool.execute.before"`) || r.has(`"hook":"tool_call"`)
}

func TestAReservationDeniesAnEditInTheHostsWords(t *testing.T) {
	begins := map[string]string{
		"copilot": `{"permissionDecision":"deny","permissionDecisionReason":"`, "gemini": `{"decision":"deny","reason":"`,
		"qwen":     `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"`,
		"opencode": `{"deny":"`, "kilo": `{"deny":"`, "pi": `{"deny":"`,
	}
	eachRecording(t, "*-writes", func(t *testing.T, p *player) {
		holder := p.Session("holder")
		holder.Cwd += "/shop"
		holder.Send("SessionStart", "")
		if output, code := p.Run("proximity", "reserve", "src/tax.txt", "--as", "holder", "--reason", "rewriting-it"); code != 0 {
			t.Fatal(output)
		}
		write := p.playUntil(beginsCall)
		wantIn(t, "the answer", p.send(write), begins[write.Host], "rewriting-it")
	})
}

func TestEditsNameTheirFiles(t *testing.T) {
	eachRecording(t, "*-writes", func(t *testing.T, p *player) {
		for _, r := range p.rows {
			p.send(r)
		}
		var written []string
		for _, h := range p.journaled() {
			for _, w := range h.Writes {
				written = append(written, string(h.Kind)+" "+w.Path)
			}
		}
		want := []string{"tool-before src/tax.txt", "tool-after src/tax.txt", "tool-before src/cart.txt", "tool-after src/cart.txt"}
		// The last edit fails, on Qwen Code before any hook.
		written = slices.DeleteFunc(written, func(w string) bool { return w == "tool-before src/price.txt" })
		if !slices.Equal(written, want) {
			t.Errorf("it wrote %q", written)
		}
	})
}

// The recorded call of another server becomes one of whoami.
var toWhoami = []string{"demo", "lineage", "ping", "whoami", `{"note":"from root"}`, "{}", `{\"note\":\"from root\"}`, "{}"}

func TestAnMCPCallIsTracedBesideATwin(t *testing.T) {
	eachRecording(t, "*-writes", func(t *testing.T, p *player) {
		call := p.playUntil(func(r row) bool { return beginsCall(r) && r.has("whoami") })
		client := sdk.NewClient(&sdk.Implementation{Name: call.Host + "-cli"}, nil)
		server, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: p.Command("lineage-node", "mcp")}, nil)
		nodetest.Check(t, err)
		defer server.Close()
		whoami := func(answer string) string {
			arguments := regexp.MustCompile(`\{"lineage_call":"[^"]*"}`).FindString(answer)
			if arguments == "" {
				arguments = "{}"
			}
			result, err := server.CallTool(t.Context(), &sdk.CallToolParams{Name: "whoami", Arguments: json.RawMessage(arguments)})
			nodetest.Check(t, err)
			text, _ := json.Marshal(result.Content)
			return string(text)
		}
		answer := p.send(call)
		wantIn(t, "whoami", whoami(answer), "You are "+p.root())

		// Another session has the same call open, even under the same id.
		twin := row{Host: call.Host, Payload: []byte(strings.ReplaceAll(string(call.Payload), p.root(), "twin"))}
		if call.Host == "opencode" || call.Host == "kilo" {
			twin.Payload = slices.Concat([]byte("{"+rootMark), twin.Payload[1:])
		}
		twinsAnswer := p.send(twin)
		if call.Host == "qwen" { // its hooks cannot stamp a call
			wantIn(t, "whoami", whoami(answer), "ambiguous")
			return
		}
		wantIn(t, "whoami", whoami(answer), "You are "+p.root())
		wantIn(t, "the twin's whoami", whoami(twinsAnswer), "You are twin")

		if call.Host == "gemini" {
			unmatched := row{Host: call.Host, Payload: []byte(strings.Replace(string(call.Payload), "/chats/", "/elsewhere/", 1))}
			wantIn(t, "a call that no transcript has", whoami(p.send(unmatched)), "ambiguous")
		}

		for tool, err := range server.Tools(t.Context(), nil) {
			nodetest.Check(t, err)
			if schema, _ := json.Marshal(tool.InputSchema); strings.Contains(string(schema), `"additionalProperties":false`) {
				t.Errorf("a host that checks a stamped call would refuse %s: %s", tool.Name, schema)
			}
		}
		result, err := server.CallTool(t.Context(), &sdk.CallToolParams{Name: "whoami", Arguments: json.RawMessage(`{"lineage_call":"x","typo":1}`)})
		if err == nil && !result.IsError {
			t.Error("an unknown argument was taken")
		}
	}, toWhoami...)
}

func TestAWakingNoticeHoldsASubagentsStop(t *testing.T) {
	held := map[string]string{"copilot": `{"decision":"block"`, "qwen": `{"decision":"block"`, "gemini": `{"decision":"deny"`, "pi": `{"block":`}
	eachRecording(t, "*-terminal", func(t *testing.T, p *player) {
		p.flags = []string{"--wake"}
		stop := p.playUntil(func(r row) bool {
			stops := r.has(`"SubagentStop"`) || r.has(`"tool_name":"complete_task"`) || r.has("agent_before_settle") || r.has("session.idle")
			return stops && r.owner != p.root()
		})
		forecast := p.publish(api.PublishRequest{To: stop.owner, Text: "a peer's words", Wake: true}).Forecasts[0].Reason
		answer := p.send(stop)
		if held[stop.Host] == "" {
			wantIn(t, "the forecast", forecast, "its host cannot hold a stop")
			wantIn(t, "the subagent", p.agent(stop.owner).State+answer, "stopped{}")
			return
		}
		wantIn(t, "the forecast", forecast, "has its stop held")
		wantIn(t, "the answer", answer, held[stop.Host], "inbox")
		if strings.Contains(answer, "peer's words") || p.agent(stop.owner).State != "live" {
			t.Errorf("it is %s after %s", p.agent(stop.owner).State, answer)
		}
		stop.Payload = []byte(strings.Replace(string(stop.Payload), `"timestamp":"2026`, `"timestamp":"2027`, 1))
		for name, text := range stop.Files {
			stop.Files[name] = strings.ReplaceAll(text, "__call_", "__next_call_")
		}
		if again := p.send(stop); again != hosts.Silence || p.agent(stop.owner).Activity == "working" {
			t.Errorf("it is %s after %s", p.agent(stop.owner).Activity, again)
		}
		p.verifies()
	})
}

func TestAPluginsBellWakesItsRoot(t *testing.T) {
	eachRecording(t, "[kop]*-terminal", func(t *testing.T, p *player) {
		p.flags = []string{"--wake"}
		ring := p.rows[slices.IndexFunc(p.rows, func(r row) bool { return r.has(`"WAKE"`) })]
		idle := p.playUntil(func(r row) bool { return r.owner == p.root() && (r.has("session.idle") || r.has("agent_settled")) })
		var told struct{ Watch string }
		nodetest.Check(t, json.Unmarshal([]byte(p.send(idle)), &told))
		hung, err := os.ReadFile(told.Watch)
		nodetest.Check(t, err)
		bell := row{Host: idle.Host, Payload: regexp.MustCompile(`session\.idle|agent_settled`).ReplaceAll(idle.Payload, []byte("lineage.bell"))}
		if answer := p.send(bell); answer != hosts.Silence {
			t.Errorf("a bell that nobody has rung is answered %s", answer)
		}

		wantIn(t, "the forecast", p.publish(api.PublishRequest{To: p.root(), Text: "get up", Wake: true}).Forecasts[0].Reason, "woken")
		nodetest.Eventually(t, "the bell is rung", func() bool {
			now, _ := os.ReadFile(told.Watch)
			return len(now) > len(hung)
		})
		wantIn(t, "the answer to the bell", p.send(bell), `{"wake":"`+hosts.RingText+`"}`)
		ring.Payload = []byte(strings.Replace(string(ring.Payload), "WAKE", hosts.RingText, 1))
		wantIn(t, "the answer to the ring", p.send(ring), `"context"`, "get up")
		wantIn(t, "the root", p.agent(p.root()).Activity, "working")
		p.verifies()
	}, `{"hook":"session.idle",`, `{"hook":"session.idle",`+rootMark, `{"hook":"chat.message",`, `{"hook":"chat.message",`+rootMark)
}

// rootMark is how the plugin says that a session has no parent.
const rootMark = `"parentID":"",`

func TestQwenIsRungAtItsSocketAndItsTokenIsNotStored(t *testing.T) {
	eachRecording(t, "qwen-*-terminal", func(t *testing.T, p *player) {
		const token = "the-inbox-secret"
		inbox, err := net.Listen("unix", p.Dir+"/inbox")
		nodetest.Check(t, err)
		defer inbox.Close()
		p.flags = []string{"--wake"}
		p.Env = append(p.Env, "QWEN_CODE_MESSAGING_SOCKET="+p.Dir+"/inbox", "QWEN_CODE_MESSAGING_TOKEN="+token)
		stops := func(r row) bool { return r.has(`"Stop"`) }
		p.send(p.playUntil(stops))
		p.publish(api.PublishRequest{To: p.root(), Text: "a peer's words", Wake: true})
		conn, err := inbox.Accept()
		nodetest.Check(t, err)
		lines := bufio.NewReader(conn)
		for _, want := range []string{`{"msgV":1,"type":"auth","token":"` + token + `"}`, `"message":{"role":"user","content":"` + hosts.RingText + `"}}`} {
			line, _ := lines.ReadString('\n')
			wantIn(t, "the ring", line, want)
		}
		conn.Close()

		// A hook that is spooled must not leave the token either, and the next node does not know it.
		p.node.Crash()
		p.send(p.playUntil(stops))
		nodetest.Check(t, filepath.WalkDir(string(p.Home), func(name string, entry fs.DirEntry, err error) error {
			if text, _ := os.ReadFile(name); strings.Contains(string(text), token) {
				return fmt.Errorf("%s has the token", entry.Name())
			}
			return err
		}))
		p.node = p.Serve()
		id := p.publish(api.PublishRequest{To: p.root(), Text: "again", Wake: true}).Notice.ID
		nodetest.Eventually(t, "the sender can learn why", func() bool {
			why, _ := p.Run("notice", "why", id)
			return strings.Contains(why, "stores no host's token")
		})
	})
}
