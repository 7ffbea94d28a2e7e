package faulttests

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// capped has a command die if its data segments come to more than so many MiB.
func capped(command *exec.Cmd, mebibytes int) *exec.Cmd {
	script := fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, mebibytes<<10)
	command.Args, command.Path = append([]string{"sh", "-c", script, command.Path}, command.Args[1:]...), "/bin/sh"
	return command
}

func TestLimitsUnderAMemoryCap(t *testing.T) {
	machine := nodetest.NewMachine(t)
	server := machine.Launch(capped(machine.Command("lineage-node", "serve"), 512))
	hook := func(host, fields string) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := server.Hook(ctx, host, "", []byte(`{"hook_event_name":"PreToolUse",`+fields+`}`))
			return err
		}
	}
	publish := func(to, text string) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := server.Publish(ctx, api.PublishRequest{Recipient: api.Recipient{Conversation: to}, Text: text})
			return err
		}
	}
	var patch strings.Builder
	for i := range api.MaxPaths + 1 {
		fmt.Fprintf(&patch, `*** Add File: /f%d\n`, i)
		if i < api.MaxUnfinished {
			nodetest.Check(t, publish("busy", "one of many")(t.Context()))
		}
	}
	var deep any
	for range 5000 {
		deep = []any{deep}
	}
	over := func(limit int) string { return strings.Repeat("x", limit+1) }
	for _, c := range []struct {
		says    string
		request func(context.Context) error
	}{
		{"8 MiB", hook("claude", `"session_id":"s","prompt":"`+over(api.MaxRequestBytes)+`"`)},
		{"512 bytes", hook("claude", `"session_id":"`+over(api.MaxIDBytes)+`"`)},
		{"4096 bytes", hook("claude", `"session_id":"s","cwd":"/`+over(api.MaxPathBytes)+`"`)},
		{"1000 paths", hook("codex", `"session_id":"s","tool_name":"apply_patch","tool_input":"`+patch.String()+`"`)},
		{"4000 characters", publish("a", over(api.MaxNoticeChars))},
		{"one answer", publish("a", strings.Repeat("語", api.MaxNoticeChars))},
		{"1000 unfinished", publish("busy", "one too many")},
		{"deeper than 64", func(ctx context.Context) error { return server.Request(ctx, api.SubjectPublish, deep, new(any)) }},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), hookLimit())
		if err := c.request(ctx); err == nil || api.CodeOf(err) == api.Unavailable || !strings.Contains(err.Error(), c.says) {
			t.Errorf("want a refusal that says %q, got: %v", c.says, err)
		}
		cancel()
	}

	for _, payload := range []string{`{"prompt":"` + over(api.MaxStdinBytes) + `"}`, strings.Repeat(`{"a":`, 4<<20)} {
		forwarder := capped(machine.Command("lineage-hook", "--host", "claude"), 256)
		forwarder.Stdin = strings.NewReader(payload)
		began := time.Now()
		if answer, err := forwarder.Output(); err != nil || string(bytes.TrimSpace(answer)) != "{}" || time.Since(began) > hookLimit() {
			t.Errorf("a payload of %d bytes got %q after %v: %v", len(payload), answer, time.Since(began), err)
		}
	}
	nodetest.Eventually(t, "the five hooks that reached us are counted as rejected", func() bool {
		status, _ := server.Status(t.Context())
		return status.Hooks.Rejected == 5
	})
	matches(t, machine, 0)
}
