package hosts

import (
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
)

// Some hosts run no commands. A plugin of ours, from the folder plugins, runs the forwarder there. This
// is what those plugins have in common.

var (
	pluginContext = textUnder("context")
	pluginDenial  = textUnder("deny")
	pluginStamp   = argumentsUnder("args")
	pluginRinging = &Ringing{watch: pluginWatch}
	// pluginBell is the plugin's own word that the bell has been touched.
	pluginBell = event{name: "lineage.bell", kind: events.Notification, read: readPluginBell, wake: textUnder("wake")}
)

func pluginEventName(payload jsonscan.Object) string { return optional(payload, "hook") }

func pluginWatch(_ string, answer []byte, b bell.Bell) []byte {
	watching, _ := member{"watch", string(b)}.addTo(answer)
	return watching
}

func readPluginBell(r *reading) { r.Trigger = events.ByBell }

func inspectPlugin(h *events.Hook) { h.Process = processIn("LINEAGE_HOST_PID") }
