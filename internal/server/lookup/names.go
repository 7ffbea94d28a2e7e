package lookup

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// Named resolves a field that names an agent, which may have no id yet:
// a whole id, else a name, else the beginning of an id.
func (s State) Named(field, name string, from Viewpoint) (target Target, found bool, err error) {
	if a, exact := s.Tree().Agent(name); exact {
		return s.TargetOf(a), true, nil
	}
	if candidates := s.candidates(name, from); len(candidates) > 0 {
		return s.only(field, name, candidates)
	}
	a, found, err := complete(field, name, utf8.RuneCountInString(name) >= api.MinActingPrefix, s.shortenedTo, s.Describe)
	return s.TargetOf(a), found, err
}

// only takes the one candidate, and lists them if there are more.
func (s State) only(field, name string, candidates []Target) (target Target, found bool, err error) {
	if len(candidates) == 1 {
		return candidates[0], true, nil
	}
	var described []string
	for _, t := range candidates[:min(len(candidates), maxListed+1)] {
		described = append(described, s.DescribeTarget(t))
	}
	return Target{}, false, ambiguous(field, name, described)
}

// candidates lists whom a name may mean. More than one make it ambiguous.
func (s State) candidates(name string, from Viewpoint) []Target {
	matches := s.likeliest(name, s.nearest(name, from))
	root, held := s.rootNamed(name)
	if !held || slices.ContainsFunc(matches, func(t Target) bool { return t.HasName(name) }) {
		return matches
	}
	// Someone has as a mere label what the publisher's peers show as that root's name.
	if len(matches) == 1 && from.Conversation != "" && matches[0].Conversation == from.Conversation {
		return []Target{root}
	}
	// A subagent's label is chosen and a folder's is not, so the nearer subagent is meant.
	beatsFolder := isNamedByLabel(root.Agent) && !slices.ContainsFunc(matches, func(t Target) bool { return t.IsRoot() })
	if beatsFolder || !s.ownsName(root, name) {
		return matches
	}
	return append(matches, root)
}

// nearest lists those who answer to a name in the nearest place where anyone does, live or not.
func (s State) nearest(name string, from Viewpoint) (matches []Target) {
	best := anywhere
	for t := range s.targets() {
		at := from.placeOf(&t)
		if at > best || !t.answersTo(name) {
			continue
		}
		if at < best {
			best, matches = at, nil
		}
		matches = append(matches, t)
	}
	return matches
}

// answersTo takes, besides the name, the same without its suffix, the label, and a root's folder
// without its branch.
func (t *Target) answersTo(name string) bool {
	label := t.Label()
	folder, _, _ := strings.Cut(label, "@")
	return t.HasName(name) || strings.EqualFold(cmp.Or(t.GivenName, t.Title), name) ||
		strings.EqualFold(label, name) || t.IsRoot() && strings.EqualFold(folder, name)
}

// likeliest narrows the matches of one place to those who own the name, and then to a sole live one.
func (s State) likeliest(name string, matches []Target) []Target {
	if slices.ContainsFunc(matches, func(t Target) bool { return s.ownsName(t, name) }) {
		// An announced child has no other name to be called by, so it stays in question.
		matches = slices.DeleteFunc(matches, func(t Target) bool { return t.Conversation != "" && !s.ownsName(t, name) })
		if slices.ContainsFunc(matches, func(t Target) bool { return t.Conversation == "" }) {
			return matches
		}
	}
	live := slices.DeleteFunc(slices.Clone(matches), func(t Target) bool { return !s.isLive(t) })
	if len(live) == 1 {
		return live
	}
	return matches
}

// ownsName reports whether a name means this agent before those who have it as a label. One that
// may have died unnoticed does not keep a mere label from its successor.
func (s State) ownsName(t Target, name string) bool {
	if !t.HasName(name) || t.StoppedAt != 0 {
		return false
	}
	return !isNamedByLabel(t.Agent) || s.isLive(t) || s.Tree().NeedsUser(t.Agent, s.Now)
}

func isNamedByLabel(a lineage.Agent) bool {
	return a.GivenName == "" && a.Title == "" && a.HasName(a.Label())
}

// rootNamed finds the one root that has a name and has not stopped.
func (s State) rootNamed(name string) (root Target, found bool) {
	for a := range s.Tree().Holders(name) {
		if a.IsRoot() {
			return Target{Agent: a}, true
		}
	}
	return root, false
}

// holders lists whom a name may mean among those who have not stopped. It reads only an index.
func (s State) holders(name string) (matches []Target) {
	for a := range s.Tree().Holders(name) {
		matches = append(matches, Target{Agent: a})
	}
	return s.likeliest(name, matches)
}
