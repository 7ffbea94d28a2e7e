package journal

import (
	"errors"
	"fmt"

	"github.com/gofrs/flock"

	"github.com/lineage-node/lineage-node/internal/home"
)

// ErrLocked marks a home whose store another process has open.
var ErrLocked = errors.New("another lineage-node is using it")

// Lock takes a home for this process. JetStream has no lock of its own, and two servers on one
// store both acknowledge records and lose half of them.
func Lock(dir home.Home) (unlock func(), err error) {
	if err := dir.Create(); err != nil {
		return nil, err
	}
	lock := flock.New(dir.Lock(), flock.SetPermissions(0o600))
	taken, err := lock.TryLock()
	if err == nil && !taken {
		err = ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() { _ = lock.Close() }, nil
}
