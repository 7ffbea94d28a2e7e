package setup

import (
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// hookList is the forwarder's entries under "hooks" in a JSON file.
type hookList struct {
	*hosts.Host
	// wake gives or withdraws the user's consent to waking. If it is nil, the file keeps what it has.
	wake *bool
}

const (
	wakeFlag = "--wake"
	// success ends a command in a way that sh and PowerShell both take.
	success = "; exit 0"
)

// wakes decides whether a host's hooks are to carry the consent, given the user's word or none.
func wakes(host *hosts.Host, wish *bool, consents bool) bool {
	if wish != nil {
		consents = *wish
	}
	return consents && host.Setup.Waking != ""
}

type handler struct {
	Type       string `json:"type,omitempty"`
	Command    string `json:"command"`
	Shell      string `json:"shell,omitempty"`
	Timeout    int    `json:"timeout,omitempty"`
	TimeoutSec int    `json:"timeoutSec,omitempty"`
	// Wakes runs it in the background, and lets its exit code begin a turn.
	Wakes bool `json:"asyncRewake,omitempty"`
}

type handlerGroup struct {
	Hooks []handler `json:"hooks"`
}

var hooksKey, versionKey = jsonPath{"hooks"}, jsonPath{"version"}

// arguments is all of an event's command that follows the program.
func (h hookList) arguments(event string, wake bool) string {
	text := " --host " + h.Name
	if wake {
		text += " " + wakeFlag
	}
	if h.Setup.Hooks.NamesEvent {
		text += " --event " + event
	}
	if h.Setup.Hooks.AlwaysSucceeds {
		text += success
	}
	return text
}

func (h hookList) shell() shell {
	if h.Setup.Hooks.AlwaysPOSIX {
		return posix
	}
	return systemShell()
}

// forwarderCommand is a command that setup has written, from wherever it was then installed.
type forwarderCommand struct {
	program string
	wake    bool
}

// read reports whether the handler at a path has such a command.
func (h hookList) read(j *jsonText, at jsonPath, event string) (c forwarderCommand, ours bool) {
	text := stringOf(j.find(at.then("command")))
	c.wake = strings.HasSuffix(text, h.arguments(event, true))
	word, forwards := strings.CutSuffix(text, h.arguments(event, c.wake))
	program, whole := h.shell().unquote(word)
	c.program = program
	return c, forwards && whole && isSpelled(program, shellHome) && programName(program) == "lineage-hook"
}

// handlers lists where an event's handlers are.
func (h hookList) handlers(j *jsonText, event string) (paths []jsonPath) {
	list := hooksKey.then(event)
	for i := range elementsOf(j.find(list)) {
		if !h.Setup.Hooks.Grouped {
			paths = append(paths, list.then(i))
			continue
		}
		for k := range elementsOf(j.find(list.then(i, "hooks"))) {
			paths = append(paths, list.then(i, "hooks", k))
		}
	}
	return paths
}

// ours finds our first handler of an event, or gives nil.
func (h hookList) ours(j *jsonText, event string) jsonPath {
	for _, at := range h.handlers(j, event) {
		if _, ours := h.read(j, at, event); ours {
			return at
		}
	}
	return nil
}

// find takes one hook without the consent for a no, so that an edit by hand is not undone.
func (h hookList) find(text string) (found, consents bool) {
	j := parseJSON(text)
	for _, event := range h.Events(false) {
		if at := h.ours(j, event); at != nil {
			if c, _ := h.read(j, at, event); !c.wake {
				return true, false
			}
			found = true
		}
	}
	return found, found
}

// add puts ours last and updates them in place, because a host may trust a hook at its position.
func (h hookList) add(text string, programs Programs) (string, error) {
	_, consents := h.find(text)
	j, wake := parseJSON(text), wakes(h.Host, h.wake, consents)
	for _, event := range h.Events(true) {
		if !slices.Contains(h.Events(wake), event) {
			h.removeFrom(j, event)
		}
	}
	if h.Setup.Hooks.Versioned && j.find(versionKey) == nil {
		j.add(nil, "version", 1)
	}
	j.ensure(nil, "hooks", "{}")
	program := h.shell().quote(programs.spell(programs.Hook, shellHome))
	for _, event := range h.Events(wake) {
		j.ensure(hooksKey, event, "[]")
		command := program + h.arguments(event, wake)
		switch existing := h.ours(j, event); {
		case existing == nil && h.Setup.Hooks.Grouped:
			j.add(hooksKey.then(event), "", handlerGroup{[]handler{h.handler(event, command)}})
		case existing == nil:
			j.add(hooksKey.then(event), "", h.handler(event, command))
		default:
			// Spelling the same command another way would cost the user's trust in it.
			if c, _ := h.read(j, existing, event); h.Setup.Hooks.TrustFile == "" || c != (forwarderCommand{programs.Hook, wake}) {
				j.setString(existing.then("command"), command)
			}
		}
	}
	return j.text, j.err
}

func (h hookList) handler(event, command string) handler {
	form := h.Setup.Hooks
	entry := handler{Type: "command", Command: command, Timeout: form.Timeout, Wakes: h.WakesAt(event)}
	if form.TimeoutInSec {
		entry.Timeout, entry.TimeoutSec = 0, form.Timeout
	}
	if form.Untyped {
		entry.Type = ""
	}
	if h.shell() == powerShell {
		entry.Shell = form.WindowsShell
	}
	return entry
}

// remove looks under every event, since another release may have registered others.
func (h hookList) remove(text string, _ Programs) (string, error) {
	j := parseJSON(text)
	unedited := j.text
	for _, event := range itemsOf(j.find(hooksKey)) {
		h.removeFrom(j, stringOf(event.first))
	}
	if j.text == unedited {
		return text, j.err
	}
	if h.Setup.Hooks.Own && strings.Join(strings.Fields(j.text), "") == `{"version":1}` {
		return "", j.err
	}
	return j.text, j.err
}

func (h hookList) removeFrom(j *jsonText, event string) {
	for j.err == nil {
		at := h.ours(j, event)
		if at == nil {
			return
		}
		if group := at[:len(at)-2]; h.Setup.Hooks.Grouped && len(itemsOf(j.find(group.then("hooks")))) == 1 {
			at = group
		}
		j.prune(at)
	}
}
