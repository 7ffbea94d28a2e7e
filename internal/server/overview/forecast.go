package overview

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/publish"
	"github.com/lineage-node/lineage-node/reducer"
)

// Forecast is what publishing would say, as things stand.
type Forecast struct {
	Forecasts []api.Forecast `json:"forecasts"`
	Warnings  []string       `json:"warnings,omitempty"`
	Redacted  []string       `json:"redacted,omitempty"`
}

// Forecast takes a request through all of publishing but the journal, so the two cannot disagree.
func (o *Overview) Forecast(ctx context.Context, request api.PublishRequest) (Forecast, error) {
	state, err := o.reader.Present(ctx)
	if err != nil {
		return Forecast{}, err
	}
	reply, err := publish.Publisher{State: state, Client: o.client, Policy: o.policy, Store: nowhere{}}.Publish(ctx, request)
	return Forecast{reply.Forecasts, reply.Warnings, reply.Redacted}, err
}

// nowhere is a store that keeps nothing.
type nowhere struct{}

// Append implements [publish.Store].
func (nowhere) Append(_ context.Context, before lookup.State, records ...events.Body) (lookup.State, []reducer.Outcome, error) {
	outcomes := make([]reducer.Outcome, len(records))
	for i, record := range records {
		if published, is := record.(*events.Published); is {
			outcomes[i].Keys = []string{published.ID}
		}
	}
	return before, outcomes, nil
}
