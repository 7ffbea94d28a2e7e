package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// holdUp keeps the pack with the hook "held" from the store until release is called.
func (r *rig) holdUp() (reached chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	r.t.Cleanup(release)
	hold := sync.OnceFunc(func() { // the hook's evidence has its name too
		close(reached)
		<-released
	})
	r.config.InterceptAppend = func(pack []byte, store func() (uint64, error)) (uint64, error) {
		if bytes.Contains(pack, []byte("held")) {
			hold()
		}
		return store()
	}
	return reached, release
}

func TestWhatQueuesDuringAnAppendMakesOnePackInOrder(t *testing.T) {
	r := newRig(t)
	reached, release := r.holdUp()
	r.open()
	r.Submit(r.Now(), hooks("held")...)
	<-reached
	var ids []string
	var submissions []*engine.Submission
	for i := range 50 {
		pair := []string{fmt.Sprint("a", i), fmt.Sprint("b", i)}
		ids, submissions = append(ids, pair...), append(submissions, r.Submit(r.Now(), hooks(pair...)...))
	}
	if folded := r.folded.Load(); folded != 0 {
		t.Errorf("%d hooks were folded before any was stored", folded)
	}
	release()

	var answers []reducer.Applied
	for i, submission := range submissions {
		applied, err := submission.Wait(t.Context())
		nodetest.Check(t, err)
		expectAnswer(t, applied, ids[2*i:][:2]...)
		answers = append(answers, applied...)
	}
	r.expectPacks([]string{"held"}, ids)
	stored := slices.Concat(r.messages()...)
	for _, answer := range answers {
		if there := idOf(stored[answer.Position-1].Body); there != idOf(answer.Body) {
			t.Errorf("%s was given position %d, which holds %q", idOf(answer.Body), answer.Position, there)
		}
	}
}

// A busy machine may let the wait for a ride run out, so there are many tries.
func TestWhatIsSubmittedForLaterSharesTheNextAppend(t *testing.T) {
	r := newRig(t)
	r.open()
	for try := range 50 {
		later, next := fmt.Sprint("later", try), fmt.Sprint("next", try)
		r.SubmitLater(r.Now(), hooks(later)...)
		time.Sleep(20 * time.Millisecond) // in which it would have been appended by itself
		before := r.End().Sequence
		folded := r.folded.Load()
		r.append(next)
		if r.End().Sequence == before+1 && r.folded.Load() == folded+2 {
			return
		}
	}
	t.Error("no submission has shared an append")
}

func TestWhatIsSubmittedForLaterNeedsNoOtherSubmission(t *testing.T) {
	for name, await := range map[string]func(*rig, *engine.Submission) error{
		"in time": func(r *rig, s *engine.Submission) error {
			_, err := s.Wait(r.t.Context())
			return err
		},
		"for a query":      func(r *rig, _ *engine.Submission) error { return r.Sync(r.t.Context()) },
		"for a checkpoint": func(r *rig, _ *engine.Submission) error { return r.Checkpoint(r.t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.open()
			nodetest.Check(t, await(r, r.SubmitLater(r.Now(), hooks("later")...)))
			if folded := r.folded.Load(); folded != 1 {
				t.Errorf("%d hooks have been folded", folded)
			}
		})
	}
}

func TestTheHighWaterMarkCoversWhatIsAcknowledged(t *testing.T) {
	r := newRig(t)
	r.open()
	applied := r.append("a")[0]
	if mark := journal.ReadMark(r.config.Home); mark.Position < applied.Position {
		t.Errorf("position %d is acknowledged, and the mark is %+v", applied.Position, mark)
	}
}

// failOne expects the append of a hook to be refused, and waits until the engine takes writes again.
func (r *rig) failOne(id string) {
	r.t.Helper()
	applied, err := r.Append(r.t.Context(), hooks(id)...)
	if applied != nil || api.CodeOf(err) != api.Unavailable || !strings.Contains(err.Error(), nodetest.ErrPlanted.Error()) {
		r.t.Fatalf("a failed append gives %+v, %v", applied, err)
	}
	nodetest.Eventually(r.t, "the outage ends", func() bool { return r.Outage() == nil })
	if !strings.Contains(r.log.String(), "refusing writes") {
		r.t.Errorf("the log tells of no outage:\n%s", r.log.String())
	}
}

func TestAFailedAppendLeavesNothingAndTheNextWorks(t *testing.T) {
	r := newRig(t)
	r.open()
	r.append("before")
	r.faults.FailBeforeStoring(nodetest.Is[*events.Hook])
	r.failOne("lost")
	r.append("after")
	r.expectPacks([]string{"before"}, []string{"after"})
	if folded := r.folded.Load(); folded != 2 {
		t.Errorf("%d hooks were folded", folded)
	}
	r.expectFirstHandEvidence("before", "after")
}

func TestAnAppendWhoseReplyIsLostFoldsOnce(t *testing.T) {
	r := newRig(t)
	r.open()
	var observed []string
	r.Observe(func(_ *projections.Fold, applied *reducer.Applied) { observed = append(observed, idOf(applied.Body)) })
	r.faults.FailAfterStoring(nodetest.Is[*events.Hook])
	r.failOne("unknown")
	r.append("after")
	r.expectPacks([]string{"unknown"}, []string{"after"})
	r.expectFirstHandEvidence("unknown", "after")
	r.close()
	if !slices.Equal(observed, []string{"unknown", "after"}) || r.folded.Load() != 2 {
		t.Errorf("%d hooks were folded, and %v observed", r.folded.Load(), observed)
	}
}

func TestAnOutageGivesUpTheAppendInFlightAndRefusesTheNext(t *testing.T) {
	r := newRig(t)
	reached, release := r.holdUp()
	r.open()
	inFlight := r.Submit(r.Now(), hooks("held")...)
	<-reached
	resume := r.Suspend(errors.New("the server restarts"))
	release()
	for _, submission := range []*engine.Submission{inFlight, r.Submit(r.Now(), hooks("refused")...)} {
		if _, err := submission.Wait(t.Context()); api.CodeOf(err) != api.Unavailable || !strings.Contains(err.Error(), "the server restarts") {
			t.Errorf("during an outage: %v", err)
		}
	}
	resume()
	r.append("after")
	r.expectPacks([]string{"after"})
}

// expectFirstHandEvidence holds the hooks that checkpoints cover first-hand against ids.
func (r *rig) expectFirstHandEvidence(ids ...string) {
	r.t.Helper()
	nodetest.Check(r.t, r.Checkpoint(r.t.Context()))
	stored := slices.Concat(r.messages()...)
	var covered []string
	for _, entry := range stored {
		checkpoint, is := entry.Body.(*events.Checkpoint)
		if !is || checkpoint.Recomputed {
			continue
		}
		for _, evidence := range checkpoint.Records {
			if id := idOf(stored[evidence.Position-1].Body); id != "" {
				covered = append(covered, id)
			}
		}
	}
	if !slices.Equal(covered, ids) {
		r.t.Errorf("there is first-hand evidence for %v, want %v", covered, ids)
	}
}
