// Package textfile reads a user's file, however it was saved.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLong marks a text or a line beyond its limit. Reading can go on after such a line.
var ErrTooLong = errors.New("the line is too long")

// decoded turns a text with a byte order mark into UTF-8 without one.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadAll gives a short text, which may begin with a byte order mark, or [ErrTooLong].
func ReadAll(r io.Reader, maxBytes int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(decoded(r), int64(maxBytes)+1))
	if len(text) > maxBytes {
		return "", ErrTooLong
	}
	return string(text), err
}

// Lines yields the lines of a text that are not blank.
type Lines struct {
	// Number is that of the last line returned, counting from 1.
	Number int
	reader *bufio.Reader
	limit  int
}

// NewLines reads r, which may be compressed with gzip and may begin with a byte order mark.
func NewLines(r io.Reader, maxLineBytes int) (*Lines, error) {
	const bufferBytes = 64 << 10
	buffered := bufio.NewReaderSize(r, bufferBytes)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return &Lines{reader: bufio.NewReaderSize(decoded(r), bufferBytes), limit: maxLineBytes}, nil
}

// Next returns the next line without the space around it, valid until the next call, or io.EOF.
func (l *Lines) Next() ([]byte, error) {
	for {
		line, err := l.read()
		if err != nil && (!errors.Is(err, io.EOF) || len(line) == 0) {
			return nil, err
		}
		// Files that were joined have a byte order mark in the middle.
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			return line, nil
		}
	}
}

func (l *Lines) read() ([]byte, error) {
	line, err := l.reader.ReadSlice('\n')
	if len(line) > 0 {
		l.Number++
	}
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		var more []byte
		if more, err = l.reader.ReadSlice('\n'); len(line) <= l.limit {
			line = append(line, more...)
		}
	}
	if len(line) > l.limit {
		return nil, ErrTooLong
	}
	return line, err
}
