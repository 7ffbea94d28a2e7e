package files

import (
	"bytes"
	"io"
	"os"
	"slices"
)

const maxBytes = 1 << 20

type regularFile interface {
	io.ReadCloser
	io.ReaderAt
}

// ReadSmall returns up to the first mebibyte of a file.
func ReadSmall(name string) []byte { return read(name, false) }

// FirstLine returns a file's first line with its line end, up to a mebibyte.
func FirstLine(name string) []byte { return read(name, true) }

// Head returns up to size bytes from the beginning of a file.
func Head(name string, size int) []byte { return readEnd(name, size, false) }

// Tail returns up to size bytes from the end of a file.
func Tail(name string, size int) []byte { return readEnd(name, size, true) }

func readEnd(name string, size int, last bool) []byte {
	file, length, err := openRegular(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, min(length, int64(size)))
	var offset int64
	if last {
		offset = length - int64(len(data))
	}
	n, _ := file.ReadAt(data, offset)
	return data[:n]
}

// IsDir reports whether name is a folder.
func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func read(name string, oneLine bool) []byte {
	file, length, err := openRegular(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	var data []byte
	for size := int(min(length, maxBytes)); len(data) < size; {
		step := min(size-len(data), 32<<10)
		data = slices.Grow(data, step)
		chunk := data[len(data):][:step]
		n, _ := file.Read(chunk)
		if end := bytes.IndexByte(chunk[:n], '\n'); oneLine && end >= 0 {
			return data[:len(data)+end+1]
		}
		data = data[:len(data)+n]
		if n == 0 {
			break
		}
	}
	return data
}
