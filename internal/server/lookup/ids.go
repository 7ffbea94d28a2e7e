package lookup

import (
	"iter"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// NoticeIDPrefix begins the id of every notice that a node publishes.
const NoticeIDPrefix = "n-"

// maxListed bounds the candidates in a message.
const maxListed = 10

// Agent finds a conversation by its id or its name. With prefix, which is for what a person has
// typed, a label, a stopped agent's name or the beginning of an id will do too.
func (s State) Agent(field, text string, prefix bool) (a lineage.Agent, found bool, err error) {
	return s.agent(field, text, prefix, 1)
}

// Existing is [State.Agent] for a request that acts as or on the agent. So it must be there, and
// the beginning of its id must be too long to be a slip.
func (s State) Existing(field, text string, prefix bool) (lineage.Agent, error) {
	a, found, err := s.agent(field, text, prefix, api.MinActingPrefix)
	if err == nil && !found {
		err = api.Errorf(api.NotFound, "%s %q names no conversation that the node has heard of%s", field, text, s.Hint(text, Viewpoint{}))
	}
	return a, err
}

// ActingAs finds the conversation for which a request is made.
func (s State) ActingAs(text string, prefix bool) (lineage.Agent, error) {
	return s.Existing("as", text, prefix)
}

func (s State) agent(field, text string, prefix bool, minPrefix int) (a lineage.Agent, found bool, err error) {
	a, found, err = complete(field, text, false, s.Tree().Prefixed, s.Describe)
	if found || err != nil {
		return a, found, err
	}
	// A plugin's route asks without prefix, and a hook's cost must not grow with the tree.
	candidates := s.holders(text)
	if prefix {
		candidates = s.candidates(text, Viewpoint{})
	}
	if len(candidates) == 0 {
		return complete(field, text, prefix && len(text) >= minPrefix, s.shortenedTo, s.Describe)
	}
	target, found, err := s.only(field, text, candidates)
	if found && target.Conversation == "" {
		return a, false, api.Errorf(api.NotFound, "%s: %s has no id yet", field, s.DescribeTarget(target))
	}
	return target.Agent, found, err
}

// shortenedTo yields the agents for whose id a text may stand. A subagent's id may be its root's, a
// colon and more. The beginning of that means the root, and the subagent is its two ends: 1a52edf5:eea96164.
func (s State) shortenedTo(text string) iter.Seq2[string, lineage.Agent] {
	beginning, end, _ := strings.Cut(text, ":")
	return func(yield func(string, lineage.Agent) bool) {
		for id, a := range s.Tree().Prefixed(beginning) {
			fits := strings.HasPrefix(id, text)
			if strings.HasPrefix(id, a.Root+":") {
				fits = fits && len(text) > len(a.Root) || end != "" && strings.HasSuffix(id, end)
			}
			if fits && !yield(id, a) {
				return
			}
		}
	}
}

// Notice finds a notice by its id or, if prefix is set, by the beginning of its id.
func (s State) Notice(field, id string, prefix bool) (notices.Notice, error) {
	_, exact := s.Ledger().Notice(id)
	if !exact && prefix && id != "" && !strings.HasPrefix(id, NoticeIDPrefix[:1]) {
		id = NoticeIDPrefix + id
	}
	notice, found, err := complete(field, id, prefix, s.Ledger().Prefixed, func(n notices.Notice) string { return n.ID })
	if err == nil && !found {
		err = api.Errorf(api.NotFound, "%s %q names no notice", field, id)
	}
	return notice, err
}

// Describe names an agent in a message, with its name and state.
func (s State) Describe(a lineage.Agent) string {
	about := string(s.Tree().State(a, s.Now))
	if name := view.Name(a); name != "" {
		about = view.Quoted(name) + ", " + about
	}
	return api.OneLine(a.Conversation + " (" + about + ")")
}

// complete finds the row with an id or, if prefixes are allowed, the one whose id begins so.
func complete[V any](field, id string, prefix bool, rows func(string) iter.Seq2[string, V], describe func(V) string) (row V, found bool, err error) {
	if strings.TrimSpace(id) == "" {
		return row, false, api.Errorf(api.InvalidInput, "%s is blank", field)
	}
	var candidates []string
	for key, candidate := range rows(id) {
		if key == id {
			return candidate, true, nil // an id sorts before all that it begins
		}
		if !prefix || len(candidates) > maxListed {
			break
		}
		row = candidate
		candidates = append(candidates, describe(candidate))
	}
	if len(candidates) > 1 {
		return row, false, ambiguous(field, id, candidates)
	}
	return row, len(candidates) == 1, nil
}

func ambiguous(field, text string, candidates []string) error {
	if len(candidates) > maxListed {
		candidates = append(candidates[:maxListed:maxListed], "and more")
	}
	return api.Errorf(api.InvalidInput, "%s %q is ambiguous; it could be %s", field, text, strings.Join(candidates, ", "))
}
