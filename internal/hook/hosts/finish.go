package hosts

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
)

// Exchange is what the last touches to an answer depend on. A node sees no payload and no bell, and
// may not have answered at all, so they are made where the answer is handed over.
type Exchange struct {
	Host string
	// Hook is nil if the payload could not be read.
	Hook    *events.Hook
	Payload []byte
	// Hung is a bell that this hook has hung.
	Hung bell.Bell
}

// Finish gives what to print for a worded answer. That may be nothing at all.
func (e Exchange) Finish(answer []byte) []byte {
	if e.Hook == nil {
		if slices.ContainsFunc(Named(e.Host).events, func(e event) bool { return e.mute }) {
			return nil // it may be that event
		}
		return answer
	}
	host := Named(e.Hook.Host)
	event := host.event(e.Hook.Event)
	switch {
	case event.mute:
		return nil
	case e.Hung != "" && host.Ringing.Watched():
		return host.Ringing.watch(e.Hook.Event, answer, e.Hung)
	case event.stamp != nil && e.Hook.Call != nil && strings.HasPrefix(e.Hook.Call.Tool, commonMCPNames.ours("")):
		return e.stamp(event, answer)
	}
	return answer
}

// stamp also marks a call whose caller is unknown. Unmarked, it could pass for another agent's open
// call with the same arguments.
func (e Exchange) stamp(event event, answer []byte) []byte {
	arguments := object(jsonscan.Trim(e.Payload)).Get("tool_input")
	if arguments == nil {
		arguments = jsonscan.Value(Silence) // a plugin adds the stamp to the arguments that it holds
	}
	stamped, ok := member{StampKey, cmp.Or(e.Hook.Call.ID, StampOfNobody)}.addTo(arguments)
	if ok {
		answer, _ = event.stamp(stamped).addTo(answer)
	}
	return answer
}

// member is a key and a value of a JSON object.
type member struct {
	key   string
	value any
}

// addTo leaves a text that is no object as it is, and reports that.
func (m member) addTo(object []byte) (added []byte, ok bool) {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members == nil {
		return object, false
	}
	members[m.key], _ = json.Marshal(m.value) // strings, and JSON that has been checked
	added, _ = json.Marshal(members)
	return added, true
}

// argumentsUnder stamps a call with one key at the top of the answer.
func argumentsUnder(key string) func(json.RawMessage) member {
	return func(arguments json.RawMessage) member { return member{key, arguments} }
}
