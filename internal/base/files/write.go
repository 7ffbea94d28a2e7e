package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// temporary begins the name of a file that is being written.
const temporary = ".writing-"

// Replace replaces a file with one for its owner alone.
func Replace(name string, data []byte) error {
	return ReplaceWith(name, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}

// ReplaceWith is [Replace] for content that is made as it is written.
func ReplaceWith(name string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(name), temporary+"*")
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

// RemoveAbandoned deletes the files in a folder that a process was killed in the middle of writing.
func RemoveAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), temporary) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // the next call tries again
		}
	}
}

// SyncDir makes a folder's entries durable, on the systems that can.
func SyncDir(name string) {
	if dir, err := os.Open(name); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
