package overview

import (
	"math"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// Match is a field in which a word of the filter was found.
type Match struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

// field is something by which an agent can be found.
type field struct {
	name  string
	value func(lineage.Listed) string
	// has takes both in lower case.
	has func(value, word string) bool
}

// fields has first those that a row shows. One that many agents share takes more than any part of it.
var fields = []field{
	{"name", func(a lineage.Listed) string { return view.Name(a.Agent) }, strings.Contains},
	{"activity", func(a lineage.Listed) string { return string(a.Activity) }, begins},
	{"state", func(a lineage.Listed) string { return string(a.State) }, begins},
	{"host", func(a lineage.Listed) string { return a.Host }, equals},
	{"host", func(a lineage.Listed) string { return hosts.Named(a.Host).Title }, equals},
	{"branch", func(a lineage.Listed) string { return a.Branch }, strings.Contains},
	{"folder", func(a lineage.Listed) string { return a.Workspace[strings.LastIndexAny(a.Workspace, `/\`)+1:] }, strings.Contains},
	{"label", func(a lineage.Listed) string { return a.Label() }, strings.Contains},
	{"type", func(a lineage.Listed) string { return a.Type }, begins},
	{"id", func(a lineage.Listed) string { return a.Conversation }, begins},
}

func equals(value, word string) bool { return value == word }

func begins(value, word string) bool {
	return value == word || len(word) >= api.MinActingPrefix && strings.HasPrefix(value, word)
}

func filterWords(filter string) []string { return strings.Fields(strings.ToLower(filter)) }

// matches says where an agent has the whole filter, or else each of its words. It is nil if one is missing.
func matches(a lineage.Listed, words []string) (found []Match) {
	if len(words) > 1 {
		if whole := matches(a, []string{strings.Join(words, " ")}); whole != nil {
			return whole
		}
	}
	for _, word := range words {
		i := slices.IndexFunc(fields, func(f field) bool { return f.has(strings.ToLower(f.value(a)), word) })
		if i < 0 {
			return nil
		}
		if m := (Match{fields[i].name, fields[i].value(a)}); !slices.Contains(found, m) {
			found = append(found, m)
		}
	}
	return found
}

// find searches every agent, whatever the period. It gives the matches of up to limit, the live and
// the latest first, and counts them all.
func (x *index) find(filter string, limit int) (found map[string][]Match, total int) {
	words := filterWords(filter)
	if len(words) == 0 {
		return nil, 0
	}
	found = map[string][]Match{}
	for _, agents := range []ranking{x.agents.live, x.agents.ended} {
		for item := range agents.between(math.MaxInt64, math.MinInt64) {
			where := matches(x.listed(item.id), words)
			if where == nil {
				continue
			}
			total++
			if total <= limit {
				found[item.id] = where
			}
		}
	}
	return found, total
}
