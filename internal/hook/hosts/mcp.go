package hosts

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/lineage-node/lineage-node/events"
)

// ServerName is what hosts call our MCP server.
const ServerName = "lineage"

// mcpNames is how hooks name an MCP tool: the prefix, the server, the separator and the tool. A host
// without a separator leaves the server out.
type mcpNames struct{ prefix, separator string }

// commonMCPNames is how most hosts name them, and one of the forms by which the tree knows an MCP call.
var commonMCPNames = mcpNames{prefix: "mcp__", separator: "__"}

// respell gives our own tools their common names, for a host whose names the tree would not know.
func (r *reading) respell(own mcpNames) {
	tool, isOurs := strings.CutPrefix(r.Call.Tool, own.ours(""))
	// No tool of ours has a hyphen, so that one is of a server such as lineage-graph.
	if isOurs && !strings.Contains(tool, "-") {
		r.Call.Tool = commonMCPNames.ours(tool)
	}
}

func (n mcpNames) ours(tool string) string {
	if n.separator == "" {
		return n.prefix + tool
	}
	return n.prefix + ServerName + n.separator + tool
}

// beginning is what the names of a server's tools begin with.
func (n mcpNames) beginning(server string) string {
	spelt := strings.Map(func(r rune) rune {
		if r == '-' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, server)
	return n.prefix + spelt + n.separator
}

// IsServersDialog reports whether a hook is about an MCP server's question to the user. The tool
// of its call is then only what the names of that server's tools begin with.
func IsServersDialog(h *events.Hook) bool {
	separator := Named(h.Host).mcpNames.separator
	isDialog := h.Kind == events.Question || h.Kind == events.Answered
	return isDialog && h.Call != nil && separator != "" && strings.HasSuffix(h.Call.Tool, separator)
}

// IsMCPCall reports whether a tool's name in a host's hook stands for this tool of ours, under
// whatever name the user has given the server.
func IsMCPCall(host, reported, tool string) bool {
	n := Named(host).mcpNames
	return reported == n.ours(tool) || n.separator != "" && strings.HasSuffix(reported, n.separator+tool)
}

// OfClient gives the host whose name is a word in an MCP client's, or "".
func OfClient(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return find(words, func(word string) bool { return slices.Contains(Names(), word) })
}

// StampKey is the argument in which a hook gives a call of ours its id. Hosts that name no caller in an
// MCP request pass it on, and the server takes it out again.
const StampKey = "lineage_call"

// StampOfNobody marks a call whose hook could not tell who makes it.
const StampOfNobody = "unknown"

// Caller is what a host says of the agent that makes an MCP request.
type Caller struct{ Conversation, CallID string }

// CallerOf reads a request's _meta in the way of every host, since a client may go by any name.
func CallerOf(meta []byte) (caller Caller) {
	fields := object(meta)
	for _, h := range all {
		if h.mcpCaller != nil {
			said := h.mcpCaller(fields)
			caller = Caller{cmp.Or(caller.Conversation, said.Conversation), cmp.Or(caller.CallID, said.CallID)}
		}
	}
	if caller == (Caller{}) {
		caller.CallID = optional(fields, StampKey)
	}
	return caller
}
