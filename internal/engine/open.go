package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
)

// Open resumes from the newest sound head, folds the rest of the journal, and brings the
// projections to their latest versions. An empty journal gets its genesis.
func Open(ctx context.Context, config Config) (*Engine, error) {
	e := &Engine{
		config: config, fold: projections.New(config.Rules), queue: make(chan *Submission, maxQueued),
		advanced: make(chan struct{}), failed: make(chan struct{}),
	}
	if err := e.recover(ctx); err != nil {
		return nil, err
	}
	// Plan first, so that a missing step leaves the journal as it was.
	first, err := e.firstRecords()
	if err != nil {
		return nil, err
	}
	if e.mark, err = journal.OpenMark(config.Home); err != nil {
		return nil, err
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	e.stop, e.stopped = stop, background.Done()
	e.working.Go(func() { e.appendQueued(background) })
	e.working.Go(func() { e.keepHeads(background) })
	if _, err := e.Append(ctx, first...); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) firstRecords() ([]events.Body, error) {
	if e.fold.Position == 0 {
		id := strings.ToLower(rand.Text()[:16])
		return []events.Body{&events.Genesis{Journal: id, Format: events.Format, Versions: e.config.Rules.Latest()}}, nil
	}
	upgrades, err := migrations.Plan(e.config.Rules, e.fold.Versions())
	if err != nil {
		return nil, fmt.Errorf("cannot upgrade this journal: %w", err)
	}
	var records []events.Body
	for _, upgrade := range upgrades {
		e.config.Log.Info("upgrading", "projection", upgrade.Projection, "to", upgrade.To, "change", upgrade.Summary)
		records = append(records, &upgrade.Upgraded)
	}
	return records, nil
}

// Close seals the evidence and writes a head, so that the next start has nothing to recompute.
func (e *Engine) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	sound := e.Failure() == nil
	var err error
	if sound {
		err = e.Seal(ctx)
	}
	e.stop()
	e.working.Wait()
	if sound {
		err = errors.Join(err, e.writeHead())
	}
	return errors.Join(err, e.mark.Close())
}
