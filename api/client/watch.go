package client

import (
	"context"
	"iter"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/pause"
)

// Watch yields changes in journal order, without a gap or a repeat, until ctx ends. It waits out
// a node that is restarting, and ends with any other error.
//
// One record can make several changes. To resume later, set After to the last position whose
// changes have all been handled.
func (c *Client) Watch(ctx context.Context, request api.WatchRequest) iter.Seq2[api.Change, error] {
	return func(yield func(api.Change, error) bool) {
		for ctx.Err() == nil {
			// Without a position to hold on to, a first request that waited could lose changes.
			if request.Wait = ""; request.After != nil {
				request.Wait = watchWait.String()
			}
			attempt, cancel := context.WithTimeout(ctx, 3*watchWait)
			reply, err := ask[api.WatchReply](attempt, c, api.SubjectWatch, request)
			cancel()
			if api.CodeOf(err) == api.Unavailable && !c.conn.IsClosed() {
				pause.For(ctx, 200*time.Millisecond)
				continue
			} else if err != nil {
				yield(api.Change{}, err)
				return
			}
			for _, change := range reply.Changes {
				if !yield(change, nil) {
					return
				}
			}
			request.After = &reply.Position
		}
	}
}

// watchWait is short, so that a request lost with a crashed node is soon made again.
const watchWait = 2 * time.Second
