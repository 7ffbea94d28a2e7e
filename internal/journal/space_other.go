//go:build !linux && !darwin && !freebsd

package journal

// freeBytes is unknown here, so a full disk shows only when a write fails.
func freeBytes(string) (free uint64, known bool) { return 0, false }
