package verify

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/words"
)

// String words the report for people.
func (r Report) String() string {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(label, format string, args ...any) {
		fmt.Fprintf(out, "  %s\t%s\n", label, api.OneLine(fmt.Sprintf(format, args...)))
	}
	switch r.Verdict {
	case api.Match:
		var suffix string
		if r.Base > 0 {
			suffix = fmt.Sprintf(" from position %d on", r.From)
		}
		fmt.Fprintf(out, "match%s: every record compared still means what it meant\n", suffix)
	case api.Diverged:
		fmt.Fprintf(out, "diverged at position %d: %s\n", r.Divergence.Position, r.Divergence.Cause)
		r.Divergence.rows(row)
	case api.Unverifiable:
		fmt.Fprintf(out, "unverifiable: %s\n", api.OneLine(r.Reason))
	}
	if r.Records > 0 {
		fmt.Fprintln(out)
		r.coverage(row)
	}
	_ = out.Flush() // into memory
	return text.String()
}

type rowFunc func(label, format string, args ...any)

func (d *Divergence) rows(row rowFunc) {
	row("what", "%s", d.Detail)
	if d.Type != "" {
		row("record", "%s  %s", d.Type, d.Record)
	}
	if d.Entity != "" {
		row("entity", "%s", d.Entity)
	}
	for _, difference := range d.Differences {
		row("field", "%s", difference.Field)
		row("  recorded", "%.200s", difference.Recorded)
		row("  replayed", "%.200s", difference.Replayed)
	}
	for _, change := range d.ReplayedChanges {
		row("replay changed", "%.200s", change)
	}
	if d.Cause != api.ChangedReducer {
		row("next", "if this is a node's own journal: lineage-node repair --dry-run")
	} else {
		row("next", "undo the change or make it a new version; to keep the case: lineage-node export --until %d FILE", d.Position)
	}
}

func (r Report) coverage(row rowFunc) {
	row("journal", "%s, from %s", r.Journal, r.Source)
	row("replayed", "%s, positions %d to %d", words.Count(r.Records, "record"), r.From, r.To)
	for _, c := range r.Counts {
		if c.Projection == "" {
			row("  "+c.Type, "%s", words.Number(c.Records))
		} else {
			row("  "+c.Type, "%s under %s version %d", words.Number(c.Records), c.Projection, c.Version)
		}
	}
	row("admissions", "%s, of which %s pre-axis", words.Number(r.Admissions), words.Number(r.PreAxis))
	row("compared", "the chain, and the outcomes of %s", words.Count(r.Compared, "record"))
	if r.HeadAt > 0 {
		row("", "the head at position %d, entity by entity (%s)", r.HeadAt, words.Number(r.HeadEntities))
	} else if r.Verdict == api.Match {
		row("not compared", "a head: this journal comes without one")
	}
	if r.Base > 0 {
		row("not compared", "positions 1 to %d: their segments are not at hand, so the state after them is taken on trust", r.Base)
	}
	for _, gap := range r.NotCompared {
		row("not compared", "%s in positions %d to %d: %s", words.Count(gap.Records, "record"), gap.From, gap.To, gap.Reason)
	}
	for _, plugin := range r.PluginsNotReplayed {
		row("not replayed", "the state of the plugin %s; its own verify does that", plugin)
	}
}
