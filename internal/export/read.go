package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/jsonscan"
	"github.com/lineage-node/lineage-node/internal/source"
	"github.com/lineage-node/lineage-node/internal/textfile"
)

// maxLineBytes must hold a closing line, and so a whole head.
const maxLineBytes = 1 << 30

// LineError says on which line of an export something went wrong.
type LineError struct {
	Line int
	Err  error
}

// Error implements the error interface.
func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap gives the cause, and then a code for a cause that has none.
func (e *LineError) Unwrap() []error { return []error{e.Err, &api.Error{Code: api.InvalidInput}} }

// File is an export being read. It implements [source.Source].
type File struct {
	name    string
	lines   *textfile.Lines
	header  header
	closing *closing
}

// Open reads the header of an export.
func Open(r io.Reader, name string) (*File, error) {
	lines, err := textfile.NewLines(r, maxLineBytes)
	if err != nil {
		return nil, err
	}
	f := &File{name: name, lines: lines}
	switch line, err := lines.Next(); {
	case errors.Is(err, io.EOF):
		return nil, f.fail(errors.New("the file is empty"))
	case err != nil:
		return nil, f.fail(err)
	case json.Unmarshal(line, &f.header) != nil || f.header.Export != magic:
		return nil, f.fail(errors.New("this is not the header of a lineage-node export"))
	case f.header.Format != format && f.header.Format != suffixFormat:
		return nil, f.fail(fmt.Errorf("export format %d is %w", f.header.Format, events.ErrUnknown))
	case (f.header.Format == suffixFormat) != (f.header.Base != nil && f.header.Base.Position > 0):
		return nil, f.fail(fmt.Errorf("export format %d with this header is %w", f.header.Format, events.ErrUnknown))
	}
	return f, nil
}

func (f *File) fail(err error) error { return &LineError{max(f.lines.Number, 1), err} }

// Outline implements [source.Source].
func (f *File) Outline() source.Outline {
	return source.Outline{Name: f.name, Expected: f.header.Expected, HeadAt: f.header.HeadAt, Base: f.header.Base}
}

// Records implements [source.Source].
func (f *File) Records(_ context.Context, visit func([]byte) error) error {
	position := int64(1)
	if f.header.Base != nil {
		position += int64(f.header.Base.Position)
	}
	for ; ; position++ {
		line, err := f.next()
		if line == nil {
			return err
		}
		if stated, _ := wholeNumber(line.Get("position")); stated != position {
			return f.fail(api.Errorf(api.Corrupt, "position %d should come next, but this line has position %d", position, stated))
		}
		record, err := recordOf(line)
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return f.fail(err)
		}
	}
}

// next returns a record's line, or nil once it has read the closing line.
func (f *File) next() (jsonscan.Object, error) {
	text, err := f.lines.Next()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, f.fail(errors.New("the export is cut: its closing line is missing"))
	} else if err != nil {
		return nil, f.fail(err)
	}
	line, err := jsonscan.Value(text).Object()
	if err != nil || new(jsonscan.Framer).End(text) != len(text) {
		return nil, f.fail(errors.New("the line is cut, or is not one JSON object"))
	}
	if line.Get("end") == nil {
		return line, nil
	}
	var c closing
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil || c.End.Chain == "" {
		return nil, f.fail(errors.Join(errors.New("the closing line cannot be read"), err))
	}
	if _, err := f.lines.Next(); !errors.Is(err, io.EOF) {
		return nil, f.fail(errors.Join(errors.New("the file goes on after the closing line"), err))
	}
	f.closing = &c
	return nil, nil
}

// Ending implements [source.Source].
func (f *File) Ending(ctx context.Context) (source.Ending, error) {
	for f.closing == nil {
		if _, err := f.next(); err != nil || ctx.Err() != nil {
			return source.Ending{}, errors.Join(err, ctx.Err())
		}
	}
	ending := source.Ending{Reached: f.closing.End.Position, Chain: f.closing.End.Chain, Head: f.closing.Head}
	if ending.Head == nil && f.header.HeadAt > 0 {
		ending.HeadDamage = errors.New("the header promises a head, and the closing line has none")
	}
	for _, text := range f.closing.Evidence {
		line, _ := jsonscan.Value(text).Object() // anything else is an empty record, which Decode refuses
		record, err := recordOf(line)
		var entry events.Entry
		if err == nil {
			entry, err = events.Decode(record)
		}
		if err != nil {
			return source.Ending{}, f.fail(err)
		}
		ending.Evidence = append(ending.Evidence, entry)
	}
	return ending, nil
}
