package proximity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/plugins/proximity/internal/git"
)

// maxRanges bounds the lines that a finding lists.
const maxRanges = 10

// judgement is all that the comparisons have shown of one claim.
type judgement struct {
	verdict git.Verdict
	reason  string
	side    git.Side
	// with has the ids of all the claims that it conflicts with.
	with []string
}

var severity = map[git.Verdict]int{git.Clean: 1, git.Unchecked: 2, git.Conflict: 3}

func (j *judgement) add(c git.Comparison, side int, others []Claim) {
	switch {
	case severity[c.Verdict] > severity[j.verdict]:
		*j = judgement{verdict: c.Verdict, reason: c.Reason, side: c.Sides[side]}
	case c.Verdict == git.Conflict:
		j.side.Lines = slices.Concat(j.side.Lines, c.Sides[side].Lines)
	}
	if c.Verdict == git.Conflict {
		for _, other := range others {
			j.with = append(j.with, other.id())
		}
	}
}

// finding stays with the partners of an earlier one as far as it can, so that nobody is told anew.
func (j *judgement) finding(key string, earlier finding) finding {
	known := strings.Fields(earlier.With)
	with := slices.DeleteFunc(slices.Clone(known), func(id string) bool { return !slices.Contains(j.with, id) })
	for _, id := range j.with {
		if len(with) < maxOthers && !slices.Contains(with, id) {
			with = append(with, id)
		}
	}
	return finding{
		Claim: key, Verdict: string(j.verdict), Reason: j.reason, Change: string(j.side.Kind), Lines: lineRanges(j.side.Lines), With: strings.Join(with, " "),
	}
}

func lineRanges(lines []git.Lines) string {
	lines = slices.SortedFunc(slices.Values(lines), func(a, b git.Lines) int { return cmp.Compare(a.First, b.First) })
	lines = slices.Compact(lines)
	var ranges []string
	for _, l := range lines[:min(len(lines), maxRanges)] {
		if l.First == l.Last {
			ranges = append(ranges, fmt.Sprint(l.First))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", l.First, l.Last))
		}
	}
	return strings.Join(ranges, ",")
}

// judge compares each two worktrees on the files that they share, and gives the judgements by the
// claims' keys. workOf gives nil for a claim that cannot be judged now. Then the others on its file
// are not either, and have a nil judgement.
func judge(ctx context.Context, comparer *git.Comparer, files [][]Claim, workOf func(Claim) (work *git.Work, isLocal bool)) map[string]*judgement {
	type worktreePair [2]*git.Work
	type fileIn struct {
		work *git.Work
		path string
	}
	judgements, claimsOn, shared := map[string]*judgement{}, map[fileIn][]Claim{}, map[worktreePair][]string{}
	var pairs []worktreePair
	for _, claims := range files {
		works, judgeable := worktreesWithChange(claims, workOf)
		for _, c := range claims {
			judgements[c.key()] = nil
			work, _ := workOf(c)
			if judgeable {
				judgements[c.key()] = new(judgement)
				claimsOn[fileIn{work, c.Path}] = append(claimsOn[fileIn{work, c.Path}], c)
			}
		}
		for i, a := range works {
			for _, b := range works[i+1:] {
				both := worktreePair{a, b}
				if shared[both] == nil {
					pairs = append(pairs, both)
				}
				shared[both] = append(shared[both], claims[0].Path)
			}
		}
	}
	for _, both := range pairs {
		for path, comparison := range comparer.Compare(ctx, both[0], both[1], shared[both]) {
			for side, work := range both {
				for _, c := range claimsOn[fileIn{work, path}] {
					judgements[c.key()].add(comparison, side, claimsOn[fileIn{both[1-side], path}])
				}
			}
		}
	}
	return judgements
}

// worktreesWithChange lists the worktrees that really have a change of one file.
func worktreesWithChange(claims []Claim, workOf func(Claim) (*git.Work, bool)) (works []*git.Work, judgeable bool) {
	for _, c := range claims {
		switch work, isLocal := workOf(c); {
		case !isLocal:
		case work == nil || work.Merging:
			return nil, false
		case (work.Has(c.Path) || work.MayHave(c.Path)) && !slices.Contains(works, work):
			works = append(works, work)
		}
	}
	slices.SortFunc(works, func(a, b *git.Work) int { return cmp.Compare(a.Top, b.Top) })
	return works, true
}
