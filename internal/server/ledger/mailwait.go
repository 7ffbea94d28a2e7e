package ledger

import (
	"context"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/query"
)

// mailWait lasts until there may be mail for a caller, or a change on another topic. It holds no state,
// which would keep the rows of that moment in memory.
type mailWait struct {
	feed   *query.Feed
	after  uint64
	topics []query.Topic
	// short is for a notice that is held back, which becomes due without a record.
	short bool
}

func (r *Requests) mailWait(state lookup.State, p events.Principal, others ...query.Topic) mailWait {
	return mailWait{r.Feed, state.Position, append(query.MailTopics(p), others...), len(state.Ledger().Upcoming(p, state.Now)) > 0}
}

func (w mailWait) sleep(ctx context.Context) {
	if w.short {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, 500*time.Millisecond)
		defer stop()
	}
	w.feed.Sleep(ctx, w.after, w.topics...)
}
