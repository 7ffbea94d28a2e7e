package setup

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// rule lets a host's agents call our tools unasked. It looks the same whoever wrote it, so the
// backups note whether setup did.
type rule interface {
	entries
	heldBy(text string) bool
}

func (h Host) rule() rule {
	if h.Setup.Server.TOML {
		return tomlRule{h.Setup.Permission}
	}
	return jsonRule{h.Setup.Permission}
}

// permissionFile is empty for a host that has no rule.
func (h Host) permissionFile() string {
	switch {
	case h.Setup.Permission.Key == "":
		return ""
	case h.Setup.Permission.InHooks:
		return h.hooksFile
	}
	return h.serverFile
}

// AllowsTools reports whether the host's settings let its agents call our tools unasked.
func (h Host) AllowsTools() bool {
	return h.permissionFile() != "" && h.rule().heldBy(readText(h.permissionFile()))
}

func contradiction(line int) error {
	return lineError(line, "this rule of yours is in the way of --allow-tools; change or remove it")
}

type jsonRule struct{ hosts.Permission }

func (r jsonRule) key() (key jsonPath) {
	for step := range strings.SplitSeq(r.Key, ".") {
		key = append(key, step)
	}
	return key
}

// find gives nil if the rule is not there.
func (r jsonRule) find(j *jsonText) jsonPath {
	isRule := func(v *hujson.Value) bool { return v != nil && j.text[v.StartOffset:v.EndOffset] == r.Value }
	value := j.find(r.key())
	index := slices.IndexFunc(elementsOf(value), func(it item) bool { return isRule(it.value) })
	switch {
	case !r.Listed && isRule(value):
		return r.key()
	case r.Listed && index >= 0:
		return r.key().then(index)
	}
	return nil
}

func (r jsonRule) heldBy(text string) bool { return r.find(parseJSON(text)) != nil }

func (r jsonRule) add(text string, _ Programs) (string, error) {
	j := parseJSON(text)
	if r.find(j) != nil {
		return text, nil
	}
	var parent jsonPath
	steps := strings.Split(r.Key, ".")
	last := steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		j.ensure(parent, step, "{}")
		parent = parent.then(step)
	}
	switch other := j.find(r.key()); {
	case r.Listed:
		j.ensure(parent, last, "[]")
		j.add(r.key(), "", json.RawMessage(r.Value))
	case other != nil:
		return "", contradiction(lineAt(j.text, other.StartOffset))
	default:
		j.add(parent, last, json.RawMessage(r.Value))
	}
	return j.text, j.err
}

func (r jsonRule) remove(text string, _ Programs) (string, error) {
	j := parseJSON(text)
	found := r.find(j)
	if found == nil {
		return text, j.err
	}
	j.prune(found)
	return j.text, j.err
}

// tomlRule is a key of our server's table.
type tomlRule struct{ hosts.Permission }

func (r tomlRule) find(statements []statement) (found statement, isRule bool) {
	i := slices.IndexFunc(statements, func(s statement) bool { return s.under(strings.Split(r.Key, ".")...) })
	if i < 0 {
		return statement{}, false
	}
	return statements[i], statements[i].value == strings.Trim(r.Value, `"`)
}

func (r tomlRule) heldBy(text string) bool {
	statements, _ := parseTOML(text) // a file that cannot be read allows nothing
	_, isRule := r.find(statements)
	return isRule
}

// add puts the rule before the server's command, and spells its key the same way.
func (r tomlRule) add(text string, _ Programs) (string, error) {
	statements, err := parseTOML(text)
	other, isRule := r.find(statements)
	command, hasServer := serverCommand(statements)
	switch {
	case isRule || !hasServer:
		return text, err
	case other.key != nil:
		return "", contradiction(lineAt(text, other.start))
	}
	key, _, _ := strings.Cut(text[command.start:], "=")
	name := r.Key[strings.LastIndexByte(r.Key, '.')+1:]
	text = text[:command.start] + strings.Replace(key, "command", name, 1) + "= " + r.Value + newlineOf(text) + text[command.start:]
	return text, decodeTOML(text, new(any))
}

func (r tomlRule) remove(text string, _ Programs) (string, error) {
	statements, err := parseTOML(text)
	if found, isRule := r.find(statements); isRule {
		text = text[:found.start] + text[found.end:]
	}
	return text, err
}
