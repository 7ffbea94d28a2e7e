// Package freespace says how much room a disk has left, as df does.
package freespace

// Bytes is what is free on the disk that holds a folder. Where that cannot be known, the error is
// [errors.ErrUnsupported].
func Bytes(folder string) (uint64, error) { return bytes(folder) }
