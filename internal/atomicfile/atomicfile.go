// Package atomicfile replaces files so that a crash or a failure leaves the old content or the new.
package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write replaces a file with one for its owner alone.
func Write(name string, data []byte) error {
	return Stream(name, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}

// Stream is [Write] for content that is made as it is written.
func Stream(name string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(name), ".writing-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err == nil {
		SyncDir(filepath.Dir(name))
	}
	return err
}

// SyncDir makes a folder's entries durable, on the systems that can.
func SyncDir(name string) {
	if dir, err := os.Open(name); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
