package forwarder

import (
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// consentOf says how far a hook's speaker can be woken, and hangs its root's bell where that is due.
// It returns a bell that it has hung. No node is needed, since a session's first hook may find none.
func consentOf(dir home.Home, h *events.Hook, payload []byte) (consent events.Consent, hung bell.Bell) {
	host := hosts.Named(h.Host)
	withoutRing := events.ConsentToHold
	if !host.HoldsStops() {
		withoutRing = events.ConsentInVain
	}
	switch {
	case !hosts.CanBeRung(h) || h.Root == "" || dir == "":
		return withoutRing, ""
	case home.NodeIsRemote() && host.HoldsStops():
		return events.ConsentFromAfar, ""
	case home.NodeIsRemote():
		return withoutRing, ""
	}
	b := bell.Of(dir, h.Host, h.Root)
	address, hangs := hosts.BellAddress(h, payload)
	if hangs && b.Hang(address) == nil {
		hung = b
	}
	switch {
	case h.Conversation != h.Root:
		return withoutRing, hung
	case hung == "" && !b.Hung():
		return events.ConsentWithoutBell, ""
	}
	return events.ConsentToRing, hung
}
