package migrations

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// maxListed bounds the differences that a preview lists. It counts them all.
const maxListed = 100

// Preview folds a journal twice, side by side: as it was written, and as if the latest rules had
// been in force from its start. An upgrade changes no old record, so the differences show how
// such records will be treated from now on.
type Preview struct {
	rules            projections.Rules
	written, renewed *projections.Fold
	findings         Findings
}

// Findings is the result of a [Preview].
type Findings struct {
	Versions events.Versions `json:"versions"`
	Latest   events.Versions `json:"latest"`
	Upgrades []Upgrade       `json:"upgrades"`
	Records  uint64          `json:"records"`
	// Differing counts the records that the latest rules treat otherwise. The first are listed.
	Differing   int          `json:"differing"`
	Differences []Difference `json:"differences"`
	// Rewritten counts the entities that the steps themselves would change.
	Rewritten int `json:"rewritten"`
}

// Difference is one record that the latest rules treat otherwise.
type Difference struct {
	Position uint64 `json:"position"`
	Type     string `json:"type"`
	// Old and New say what the record does under each version.
	Old []string `json:"old"`
	New []string `json:"new"`
}

// NewPreview begins a preview of the upgrade to the latest of the given rules.
func NewPreview(rules projections.Rules) *Preview {
	return &Preview{rules: rules, written: projections.New(rules), renewed: projections.New(rules)}
}

// Add folds the journal's next record.
func (p *Preview) Add(entry events.Entry) error {
	old, err := p.written.Apply(entry)
	if err != nil {
		return err
	}
	if genesis, ok := entry.Body.(*events.Genesis); ok {
		entry.Body = &events.Genesis{Journal: genesis.Journal, Format: genesis.Format, Versions: p.rules.Latest()}
	}
	renewed, err := p.renewed.Apply(entry)
	if _, isUpgrade := entry.Body.(*events.Upgraded); err != nil || isUpgrade || reducer.Agree(old.Evidence(), renewed.Evidence()) {
		return err
	}
	d := Difference{Position: old.Position, Type: entry.Body.Type(), Old: effects(&old), New: effects(&renewed)}
	if !slices.Equal(d.Old, d.New) {
		if p.findings.Differing++; len(p.findings.Differences) < maxListed {
			p.findings.Differences = append(p.findings.Differences, d)
		}
	}
	return nil
}

// effects words what a record did that anyone could see: its outcome, and where each agent and
// notice that it touched stands afterwards. A version's own bookkeeping is left out.
func effects(a *reducer.Applied) []string {
	list := []string{cmp.Or(a.Evidence().Outcome, "applied")}
	for _, c := range a.Changes {
		if c.Table != "agent" && c.Table != "notice" {
			continue
		}
		before, after := reducer.FactsOf(c.Before), reducer.FactsOf(c.After)
		var moved []string
		for _, field := range []string{"state", "parent", "root", "depth", "edge", "stoppedAt"} {
			if before[field] != after[field] {
				moved = append(moved, field+" "+cmp.Or(after[field], "none"))
			}
		}
		if len(moved) > 0 {
			list = append(list, c.Table+" "+c.Key+": "+strings.Join(moved, ", "))
		}
	}
	return list
}

// Findings ends the preview. It fails if a step is missing.
func (p *Preview) Findings() (Findings, error) {
	f := p.findings
	f.Versions, f.Latest, f.Records = p.written.Versions(), p.rules.Latest(), p.written.Position
	upgrades, err := Plan(p.rules, f.Versions)
	if err != nil || len(upgrades) == 0 || f.Records == 0 {
		return Findings{Versions: f.Versions, Latest: f.Latest, Records: f.Records, Upgrades: []Upgrade{}, Differences: []Difference{}}, err
	}
	f.Upgrades, f.Differences = upgrades, append([]Difference{}, f.Differences...)
	upgraded := p.written.Fork()
	for _, upgrade := range upgrades {
		applied, err := upgraded.Apply(events.Entry{Record: events.Record{Body: &upgrade.Upgraded}})
		if err != nil {
			return f, err
		}
		f.Rewritten += len(applied.Changes)
	}
	return f, nil
}
