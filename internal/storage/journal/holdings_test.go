package journal

import "testing"

func TestTheStreamDropsOnlyWhatEveryNodeHolds(t *testing.T) {
	node := func(journal string, archived, replicated uint64) holdings {
		return holdings{Base: Boundary{Journal: journal, Sequence: archived}, Replicated: replicated}
	}
	for name, test := range map[string]struct {
		others []holdings
		want   uint64
	}{
		"a replica that trails by a write": {[]holdings{node("j", 80, 99)}, 70},
		"a slow archiver":                  {[]holdings{node("j", 40, 100)}, 40},
		"a replica that is catching up":    {[]holdings{node("j", 80, 30)}, 30},
		"another journal's archive":        {[]holdings{node("k", 80, 100)}, 0},
		"a node that is away":              {nil, 0},
	} {
		nodes := append([]holdings{node("j", 90, 100), node("j", 70, 100)}, test.others...)
		if got := heldByAll(nodes, "j"); got != test.want {
			t.Errorf("with %s it drops up to %d, want %d", name, got, test.want)
		}
	}
}
