package hosts

import (
	"cmp"

	"github.com/lineage-node/lineage-node/events"
)

// Zephyr is an invented host. A test builds the programs with this file beside the real descriptors.
var _ = register(&Host{
	Name: "zephyr", Title: "Zephyr Agent", Colour: "light-dark(#123456, #abcdef)",
	events: []event{
		{name: "begin", kind: events.SessionStart},
		{name: "beforeTool", kind: events.ToolBefore},
		{name: "afterTool", kind: events.ToolAfter, context: textUnder("tell")},
	},
	read: func(r *reading) {
		r.Session = r.required("chat")
		r.Root, r.Conversation = r.Session, cmp.Or(r.speaker(), r.Session)
		r.locate(r.field("folder"))
	},
	tools: []tool{
		{names: []string{"run"}, shell: true},
		{names: []string{"save"}, read: edits("target")},
	},
	mcpNames: mcpNames{prefix: "mcp__", separator: "__"},
	Setup: Setup{
		Folder: ".zephyr", Commands: []string{"zephyr"},
		Hooks:    HookFile{User: "hooks.json", Project: ".zephyr/hooks.json", Timeout: 5},
		Switches: Switches{User: []string{"hooks.json"}, Hooks: []Switch{{Key: "quiet", Off: WhenTrue}}},
		Server:   ServerFile{User: "servers.json", Project: ".zephyr/servers.json"},
		Needs:    []string{"restart Zephyr"},
	},
})
