package hosts

import (
	"encoding/json"
	"slices"

	"github.com/lineage-node/lineage-node/events"
)

// Answer is what the node has to say to a hook, before it is worded for a host. One without text
// is silence.
type Answer struct {
	Kind AnswerKind
	Text string
	// ForUser is a line for the host's own screen, where it has a place for one.
	ForUser string
}

// AnswerKind is what an answer asks of the host.
type AnswerKind int

const (
	// Context shows the text to the model.
	Context AnswerKind = iota
	// Denial refuses the tool call, with the text as its reason.
	Denial
	// HeldStop gives an agent that is about to stop one more turn, and the text. Unless [HoldCarries],
	// the host presents that text as the user's own, so it must not hold a peer's words.
	HeldStop
	// Greeting is context at the start of a session. It may get lost, so it holds no notice.
	Greeting
	// Wake lets a touched bell begin a turn, with the text as its prompt.
	Wake
	// Dismissal keeps a prompt from the model, and shows the user the text.
	Dismissal
)

// Silence is what to print when there is nothing to say.
const Silence = "{}"

// Word gives what to print for the host. That is silence if the hook cannot take such an answer.
func Word(h *events.Hook, answer Answer) json.RawMessage {
	if word := wordingFor(h, answer.Kind); word != nil && answer.Text != "" {
		if worded, err := json.Marshal(word(h.Event, answer)); err == nil {
			return worded
		}
	}
	return json.RawMessage(Silence)
}

// Takes reports whether the host acts on this kind of answer to h.
func Takes(h *events.Hook, kind AnswerKind) bool { return wordingFor(h, kind) != nil }

// Carries reports whether the answer to h reaches the model, so that a notice may be spent on it.
func Carries(h *events.Hook) bool { return !looksItself(h) && Takes(h, Context) }

// looksItself finds the start of our tools that look for notices. What is said before a call is shown
// with its result, so they would find none, or wait for one that is already on its way.
func looksItself(h *events.Hook) bool {
	if h.Kind != events.ToolBefore || h.Call == nil {
		return false
	}
	names := Named(h.Host).mcpNames
	return slices.ContainsFunc([]string{"wait", "inbox", "ask"}, func(tool string) bool { return h.Call.Tool == names.ours(tool) })
}

// HoldCarries reports whether a [HeldStop] of h reaches the model as context, so that it may hold notices.
func HoldCarries(h *events.Hook) bool { return Named(h.Host).event(h.Event).holdCarries }

// wording gives the JSON value in which a host takes one kind of answer to an event.
type wording func(event string, answer Answer) any

func wordingFor(h *events.Hook, kind AnswerKind) wording {
	host := Named(h.Host)
	if host.dropsAnswer != nil && host.dropsAnswer(h) {
		return nil
	}
	event := host.event(h.Event)
	switch kind {
	case Context:
		return event.context
	case Denial:
		return event.denial
	case HeldStop:
		return event.heldStop
	case Greeting:
		return event.greeting
	case Wake:
		return event.wake
	case Dismissal:
		return event.dismissal
	}
	return nil
}

// textUnder words an answer as an object with one key.
func textUnder(key string) wording {
	return func(_ string, answer Answer) any { return map[string]string{key: answer.Text} }
}

// output is a form that several hosts share. Some drop it if it has a key that they do not know.
type output struct {
	Decision string         `json:"decision,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	ForUser  string         `json:"systemMessage,omitempty"`
	Specific specificOutput `json:"hookSpecificOutput,omitzero"`
}

type specificOutput struct {
	Event       string          `json:"hookEventName"`
	Context     string          `json:"additionalContext,omitempty"`
	Decision    string          `json:"permissionDecision,omitempty"`
	Reason      string          `json:"permissionDecisionReason,omitempty"`
	HidesPrompt bool            `json:"suppressOriginalPrompt,omitempty"`
	Arguments   json.RawMessage `json:"tool_input,omitempty"`
	WatchPaths  []string        `json:"watchPaths,omitempty"`
}

func blockDecision(_ string, answer Answer) any {
	return output{Decision: "block", Reason: answer.Text}
}

func additionalContext(event string, answer Answer) any {
	return output{ForUser: answer.ForUser, Specific: specificOutput{Event: event, Context: answer.Text}}
}

func permissionDenied(event string, answer Answer) any {
	return output{Specific: specificOutput{Event: event, Decision: "deny", Reason: answer.Text}}
}
