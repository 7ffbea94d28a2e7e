package verify

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// String words the report for people.
func (r Report) String() string {
	var text string
	switch r.Verdict {
	case api.Match:
		var suffix string
		if r.Base > 0 {
			suffix = fmt.Sprintf(" from position %d on", r.From)
		}
		text = fmt.Sprintf("match%s: every record compared still means what it meant\n", suffix)
	case api.Diverged:
		text = fmt.Sprintf("diverged at position %d: %s\n", r.Divergence.Position, r.Divergence.Cause) + table(r.Divergence.rows)
	case api.Unverifiable:
		text = fmt.Sprintf("unverifiable: %s\n", api.OneLine(r.Reason))
	}
	if r.Records > 0 {
		text += "\n" + table(r.summary, r.compared, r.notCompared)
	}
	if len(r.Coverage) > 0 {
		text += "\n" + coverageText(r.Coverage)
	}
	return text
}

// coverageText lists the rules under a heading for each version of a projection.
func coverageText(rules []projections.RuleUse) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s of %s were taken. The verdict says nothing of the others.\n", words.Number(countTaken(rules)), words.Count(len(rules), "rule"))
	for len(rules) > 0 {
		version, _, _ := strings.Cut(rules[0].Rule, ": ")
		prefix := version + ": "
		end := 0
		for end < len(rules) && strings.HasPrefix(rules[end].Rule, prefix) {
			end++
		}
		fmt.Fprintf(&text, "\n%s: %d of %d\n", version, countTaken(rules[:end]), end)
		for _, rule := range rules[:end] {
			fmt.Fprintf(&text, "%11s  %s\n", words.Number(rule.Records), strings.TrimPrefix(rule.Rule, prefix))
		}
		rules = rules[end:]
	}
	return text.String()
}

func countTaken(rules []projections.RuleUse) (taken int) {
	for _, rule := range rules {
		if rule.Records > 0 {
			taken++
		}
	}
	return taken
}

type rowFunc func(label, format string, args ...any)

// table lines up the rows that its parts write.
func table(parts ...func(rowFunc)) string {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(label, format string, args ...any) {
		fmt.Fprintf(out, "  %s\t%s\n", label, api.OneLine(fmt.Sprintf(format, args...)))
	}
	for _, part := range parts {
		part(row)
	}
	_ = out.Flush() // into memory
	return text.String()
}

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

func (r Report) summary(row rowFunc) {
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
}

// Comparison words what was compared and what was not, without a verdict.
func (r Report) Comparison() string { return table(r.compared, r.notCompared) }

func (r Report) compared(row rowFunc) {
	row("compared", "the chain, and the outcomes of %s", words.Count(r.Compared, "record"))
	if r.Choices.Compared > 0 {
		row("", "what was due at %s", words.Count(r.Choices.Compared, "hook"))
	}
	if r.Choices.Admissions > 0 {
		row("", "what was taken and left by %s", words.Count(r.Choices.Admissions, "admission"))
	}
	for _, name := range r.PluginsReplayed {
		row("", "the state of the plugin %s, at %s", name, words.Count(r.Plugins[name].Compared, "write"))
	}
	if r.HeadAt > 0 {
		row("", "the head at position %d, entity by entity (%s)", r.HeadAt, words.Number(r.HeadEntities))
	}
}

func (r Report) notCompared(row rowFunc) {
	if r.HeadAt == 0 && r.Verdict == api.Match {
		row("not compared", "a head: this journal comes without one")
	}
	if r.Base > 0 {
		row("not compared", "positions 1 to %d: their segments have been deleted or moved away, so the state after them is taken on trust", r.Base)
	}
	for _, gap := range r.NotCompared {
		if gap.Records == 1 {
			row("not compared", "the record at position %d: %s", gap.From, gap.Reason)
		} else {
			row("not compared", "%s in positions %d to %d: %s", words.Count(gap.Records, "record"), gap.From, gap.To, gap.Reason)
		}
	}
	for _, name := range r.PluginsReplayed {
		if n := r.Plugins[name].NotCompared; n > 0 {
			row("not compared", "%s of the plugin %s, without evidence", words.Count(n, "write"), name)
		}
	}
	if r.Choices.NotShown > 0 {
		row("not shown", "what was due at %s without an admission: before notices version %d that left no evidence",
			words.Count(r.Choices.NotShown, "hook"), notices.VersionDueEvidence)
	}
	if r.Choices.NotShownButDue > 0 {
		row("", "today's rules find a notice due at %s of them: nobody was waiting, or the rules have widened", words.Number(r.Choices.NotShownButDue))
	}
	for _, name := range r.PluginsNotReplayed {
		row("not replayed", "the state of the plugin %s; verify does that in a program that mounts it", name)
	}
}
