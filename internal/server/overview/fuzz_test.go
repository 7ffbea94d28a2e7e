package overview

import (
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/projections/lineage"
)

// The filter finds an agent by its own name, and finds it only where it has one of the words.
func FuzzFilter(f *testing.F) {
	f.Add("Code Review", "claude code")
	f.Add("İ\tß", "main  idle")
	f.Fuzz(func(t *testing.T, name, filter string) {
		a := lineage.Listed{State: lineage.Live, Agent: lineage.Agent{Conversation: "a3f9c1", UniqueName: name, Host: "claude", Branch: "main", Workspace: `C:\shop`}}
		if own := filterWords(name); len(own) > 0 && matches(a, own) == nil {
			t.Fatalf("%q does not find itself", name)
		}
		found := matches(a, filterWords(filter))
		var values string
		for _, m := range found {
			values += strings.ToLower(m.Value) + " "
		}
		for _, word := range filterWords(filter) {
			if found != nil && !strings.Contains(values, word) {
				t.Fatalf("%q is found in %+v", word, found)
			}
		}
	})
}
