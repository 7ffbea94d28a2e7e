package spool_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/internal/spool"
)

func line(id string) []byte {
	text, _ := json.Marshal(hosts.Delivery{Hook: &events.Hook{ID: id, Host: "claude", Event: "Stop", Conversation: "c", ObservedAt: 1}})
	return text
}

func TestNothingIsLostWhileWritersRaceADrain(t *testing.T) {
	const writers, each = 8, 200
	s, seen := spool.Spool(t.TempDir()), map[string]bool{}
	drain := func() {
		err := s.Drain(func(batch []hosts.Delivery) error {
			for _, d := range batch {
				if d.Hook != nil {
					seen[d.Hook.ID] = true
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	var writing sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			for i := range each {
				if err := s.Add(line(fmt.Sprint(w, "-", i))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 300 {
		drain()
	}
	writing.Wait()
	if drain(); len(seen) != writers*each || s.Bytes() != 0 {
		t.Errorf("%d of %d hooks came through, and %d bytes are left", len(seen), writers*each, s.Bytes())
	}
}

func TestAFailedDrainKeepsItsHooksAndACutLineIsCounted(t *testing.T) {
	s := spool.Spool(t.TempDir())
	for _, text := range [][]byte{line("a")[:20], line("b")} {
		if err := s.Add(text); err != nil {
			t.Fatal(err)
		}
	}
	if s.Drain(func([]hosts.Delivery) error { return errors.New("no node") }) == nil {
		t.Error("the failure was not reported")
	}
	var got []hosts.Delivery
	err := s.Drain(func(batch []hosts.Delivery) error { got = append(got, batch...); return nil })
	if err != nil || len(got) != 2 || got[0].Rejected == nil || got[1].Hook.Via != events.ViaSpool {
		t.Errorf("the second drain gives %+v, %v", got, err)
	}
}

func TestAFullSpoolCountsItsDrops(t *testing.T) {
	s := spool.Spool(t.TempDir())
	if err := errors.Join(s.Add(line("a")), os.Truncate(filepath.Join(string(s), "hooks.ndjson"), api.MaxSpoolBytes-10)); err != nil {
		t.Fatal(err)
	}
	if err := s.Add(line("b")); !errors.Is(err, spool.ErrFull) || s.Dropped() != 1 || s.Bytes() > api.MaxSpoolBytes {
		t.Errorf("%v, with %d drops and %d bytes", err, s.Dropped(), s.Bytes())
	}
}
