package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// Obstacle is a reason why a host will not run hooks or a server that are registered. Only the user
// may lift it.
type Obstacle struct{ Problem, Remedy string }

// Needs lists what is left for the user to do, depending on whether setup has just changed a file.
func (h Host) Needs(changed bool) (needs []string) {
	if changed {
		needs = slices.Clone(h.Setup.Needs)
	}
	if changed && h.project != "" {
		needs = append(needs, h.Setup.ProjectNeeds...)
	}
	if otherwise := h.Setup.Permission.Otherwise; otherwise != "" && h.AllowTools != nil && *h.AllowTools {
		needs = append(needs, "to allow the tools, "+otherwise)
	}
	for _, obstacle := range h.Obstacles() {
		if !slices.Contains(needs, obstacle.Remedy) {
			needs = append(needs, obstacle.Remedy)
		}
	}
	return needs
}

// Obstacles finds those in the host's settings. In the user's scope, that includes the settings of
// the project around the working folder.
func (h Host) Obstacles() (obstacles []Obstacle) {
	for _, found := range []*Obstacle{
		h.switchedOff(h.Setup.Switches.Hooks, "its hooks are"),
		h.switchedOffByVariable(),
		h.distrustedFolder(),
		h.hooksReadElsewhere(),
		cmp.Or(h.unreadable(h.hooksFile, h.Setup.Hooks.Syntax), h.unknownKey(), h.unknownType(), h.untrustedHooks()),
		h.switchedOff(h.Setup.Switches.Server, "the "+hosts.ServerName+" server is"),
		h.unreadable(h.serverFile, h.Setup.Server.Syntax),
	} {
		if found != nil {
			obstacles = append(obstacles, *found)
		}
	}
	return obstacles
}

// unreadable finds what the host cannot read in a JSON file, although setup can.
func (h Host) unreadable(path string, syntax hosts.Syntax) *Obstacle {
	file, _ := readContent(path) // one that cannot be read holds no obstacle
	text, hasMark := strings.CutPrefix(file.text, byteOrderMark)
	j := parseJSON(text)
	if j.err != nil { // registering reports what is wrong with a file
		return nil
	}
	comment, comma := j.firstComment(), j.firstTrailingComma()
	switch {
	case syntax.NoByteOrderMark && hasMark:
		return &Obstacle{"it cannot read a file that begins with a byte order mark", "save " + path + " without its byte order mark"}
	case syntax.NoComment && comment >= 0:
		return h.spoiledBy("comment", path, lineAt(j.text, comment))
	case syntax.NoTrailingComma && comma >= 0:
		return h.spoiledBy("trailing comma", path, lineAt(j.text, comma))
	}
	return nil
}

func (h Host) spoiledBy(what, path string, line int) *Obstacle {
	return &Obstacle{
		fmt.Sprintf("it cannot read %s because of a %s", path, what),
		fmt.Sprintf("remove the %s at line %d of %s, or %s cannot read that file", what, line, path, h.Title),
	}
}

func (h Host) unknownKey() *Obstacle {
	hooks, known := readJSON(h.hooksFile), h.Setup.Hooks.OnlyKeys
	for _, member := range itemsOf(&hooks.root) {
		if key := stringOf(member.first); known != nil && !slices.Contains(known, key) {
			return h.spoiledBy(fmt.Sprintf("key %q", key), h.hooksFile, lineAt(hooks.text, member.first.StartOffset))
		}
	}
	return nil
}

// unknownType looks only under our events, since the host may not read those of other names.
func (h Host) unknownType() *Obstacle {
	hooks, known := readJSON(h.hooksFile), h.Setup.Hooks.OnlyTypes
	for _, event := range h.Events(true) {
		for _, at := range h.hookList().handlers(hooks, event) {
			if kind := stringOf(hooks.find(at.then("type"))); known != nil && !slices.Contains(known, kind) {
				return h.spoiledBy(fmt.Sprintf("hook of type %q", kind), h.hooksFile, lineAt(hooks.text, hooks.find(at).StartOffset))
			}
		}
	}
	return nil
}
