package events

// Consent is the user's leave to wake a hook's speaker, and says how far that is possible.
type Consent string

// The kinds of consent. A hook without one must not be woken, nor its stop held.
const (
	// ConsentToRing is that of a root with a bell on its node's machine.
	ConsentToRing Consent = "ring"
	// ConsentToHold is that of an agent for which its host has no bell.
	ConsentToHold Consent = "hold"
	// ConsentInVain is that of an agent that cannot be rung, on a host that cannot hold a stop.
	ConsentInVain Consent = "in-vain"
	// ConsentFromAfar is that of a root on another machine than its node.
	ConsentFromAfar Consent = "remote"
	// ConsentWithoutBell is that of a root whose session began before the consent.
	ConsentWithoutBell Consent = "no-bell"
)

// Trigger is what set off a hook, where waking depends on that.
type Trigger string

// The triggers.
const (
	// ByPerson is a prompt that someone has typed.
	ByPerson Trigger = "person"
	// ByBell is the host's word that the speaker's bell has been touched.
	ByBell Trigger = "bell"
	// ByRing is the prompt that a ring has caused.
	ByRing Trigger = "ring"
)

// Ring is one step in waking an idle root.
type Ring struct {
	Conversation string   `json:"conversation"`
	Step         RingStep `json:"step"`
	// Notice is the one for which it is sent.
	Notice string `json:"notice,omitempty"`
	// Failure says why it has failed.
	Failure string `json:"failure,omitempty"`
}

// Type implements [Body].
func (*Ring) Type() string { return "ring" }

// RingStep is how far a ring has come.
type RingStep string

// The steps. A ring is outstanding from the first until it has woken its root or been dismissed.
const (
	// RingSent is journaled before the bell is rung.
	RingSent RingStep = "sent"
	// RingWoke lets the ring's prompt go on to the model.
	RingWoke RingStep = "woke"
	// RingDismissed keeps it from the model, since nothing waits any more.
	RingDismissed RingStep = "dismissed"
	// RingFailed means that nobody expects an answer, although one may still come.
	RingFailed RingStep = "failed"
)
