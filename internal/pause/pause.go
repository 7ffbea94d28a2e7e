// Package pause waits in a way that a context can end.
package pause

import (
	"context"
	"time"
)

// For reports whether the time passed before ctx ended.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
