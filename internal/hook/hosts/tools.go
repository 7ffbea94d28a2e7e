package hosts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
)

// tool is one of a host's own, under all its names.
type tool struct {
	names []string
	// shell marks one that runs commands, and so may write files that no hook names.
	shell bool
	// spawns marks one that waits for a subagent, on hosts where the node must tell that by its name.
	spawns bool
	// read, if set, notes the files that a call writes, or the agent that it spawns or stops.
	read func(*reading)
}

func (h *Host) tool(name string) tool {
	return find(h.tools, func(t tool) bool { return slices.Contains(t.names, name) })
}

// edits reads a tool that names its file under the first of these keys that it has.
func edits(keys ...string) func(*reading) {
	return func(r *reading) {
		input := r.input()
		r.wrote(cmp.Or(collect(keys, func(key string) string { return r.text(input, key) })...))
	}
}

// readPatch notes the files of a patch. A line of content begins with a space or a sign,
// so it cannot pass for a header.
func (r *reading) readPatch(text jsonscan.Value) {
	patch, err := text.Text()
	if err != nil {
		r.fail("the patch %w", err)
	}
	for line := range strings.Lines(patch) {
		header, isHeader := strings.CutPrefix(line, "*** ")
		if !isHeader {
			continue
		}
		switch verb, name, _ := strings.Cut(header, ": "); verb {
		case "Add File", "Update File", "Delete File", "Move to":
			r.wrote(strings.TrimSpace(name))
		}
	}
}

func asksUser(r *reading) { r.Call.Effect = events.Asks }

// RunsShell reports whether a hook belongs to a call of one of its host's shell tools.
func RunsShell(h *events.Hook) bool { return h.Call != nil && Named(h.Host).tool(h.Call.Tool).shell }
