package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// hostFiles writes those that a host's hooks read. It gives what the host does before each call, and
// the target for its hooks.
func (r *run) hostFiles(host, dir, root, child string) (beforeCall func(number int, input string), atMost float64) {
	switch host {
	case "qwen":
		nodetest.WriteFile(r, fmt.Sprintf("%s/subagents/%s/agent-%s.meta.json", dir, root, child), `{"parentAgentId":null,"depth":0}`)
	case "gemini":
		return r.geminiTranscripts(dir+"/chats", root, child), 3
	}
	return func(int, string) {}, 2.5
}

// geminiTranscripts gives a root and the subagent 50 MB each. Two more subagents work beside it, and
// fifty have finished.
func (r *run) geminiTranscripts(dir, root, child string) (beforeCall func(number int, input string)) {
	call := func(id any, tool, input, status string) string {
		return fmt.Sprintf(`{"type":"gemini","toolCalls":[{"id":"%v","name":%q,"args":%s,"status":%q,"timestamp":%q}]}`+"\n",
			id, tool, input, status, time.Now().Format(time.RFC3339))
	}
	head := func(id string) string {
		return fmt.Sprintf(`{"sessionId":%q,"kind":"subagent"}`+"\n"+`{"type":"user","content":[{"text":%[1]q}]}`+"\n", id)
	}
	ended := call("old", "write_file", fmt.Sprintf(`{"content":%q}`, strings.Repeat(sourceLine, 40)), "success")
	past := func(bytes int) string { return strings.Repeat(ended, bytes/len(ended)) }
	file := func(id string) string { return fmt.Sprintf("%s/%s/%s.jsonl", dir, root, id) }

	nodetest.WriteFile(r, dir+"/root.jsonl", past(50<<20)+call("spawn", "invoke_agent", fmt.Sprintf(`{"prompt":%q}`, child), "scheduled"))
	for i := range 52 {
		id := fmt.Sprint("other-", i)
		nodetest.WriteFile(r, file(id), head(id)+past(200<<10))
		if i >= 2 {
			r.check(os.Chtimes(file(id), time.Time{}, time.Now().Add(-time.Hour)))
		}
	}
	nodetest.WriteFile(r, file(child), head(child)+past(50<<20))
	transcript, err := os.OpenFile(file(child), os.O_WRONLY|os.O_APPEND, 0)
	r.check(err)
	r.Cleanup(func() { transcript.Close() })
	r.check(transcript.Sync()) // or the first hooks' syncs would wait for it
	return func(number int, input string) {
		_, err := transcript.WriteString(call(number, "run_shell_command", input, "scheduled"))
		r.check(err)
	}
}

// hasChild makes sure that no hook was quick because it had no speaker.
func (r *run) hasChild(node *nodetest.Server, root string) {
	reply, err := node.Lineage(ctx, api.LineageRequest{Conversation: root})
	r.check(err)
	if own, _ := reply.Get(); len(own.Children) != 1 {
		r.Fatalf("%s has the children %v", root, own.Children)
	}
}
