//go:build !linux && !darwin && !freebsd && !windows

package freespace

import "errors"

func bytes(string) (uint64, error) { return 0, errors.ErrUnsupported }
