package events

import (
	"bytes"
	"fmt"
	"reflect"
	"sync"

	"github.com/vmihailenco/msgpack/v5"
)

// nameTag names the stored fields, so that a record and its export cannot drift apart.
const nameTag = "json"

// Marshal gives v as msgpack in canonical form, naming fields by their json tags. v may hold
// structs, pointers, slices, strings, bools, int, int64, uint64 and map[string]string, and no type
// that holds itself. What has no canonical form, such as text that is not UTF-8, comes out as
// bytes that [Unmarshal] refuses.
func Marshal(v any) []byte {
	var out bytes.Buffer
	out.Grow(usualRecordBytes)
	encoder := msgpack.GetEncoder()
	defer msgpack.PutEncoder(encoder)
	encoder.Reset(&out)
	encoder.SetCustomStructTag(nameTag)
	encoder.UseCompactInts(true)
	if err := encoder.Encode(v); err != nil {
		panic(fmt.Sprintf("events: %T has no stored form: %v", v, err)) // a fault of the program, not of its input
	}
	// The library writes a struct's fields in the order of their declaration.
	canonical, err := Canonical(out.Bytes())
	if err != nil {
		return out.Bytes()
	}
	return canonical
}

const usualRecordBytes = 640

// Unmarshal reads one msgpack value into the zero value that v points to, which is of a type that
// [Marshal] takes. Its errors wrap [ErrMalformed], or [ErrUnknown] for a field that v lacks.
func Unmarshal(data []byte, v any) error {
	canonical, err := Canonical(data)
	if err != nil {
		return err
	}
	if _, err := check(canonical, shapeOf(reflect.TypeOf(v))); err != nil {
		return err
	}
	return decodeChecked(canonical, v)
}

// decoder is the library's, with the reader that it reads from.
type decoder struct {
	msgpack.Decoder
	input bytes.Reader
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// decodeChecked may be given only what [check] has passed.
func decodeChecked(data []byte, v any) error {
	d := decoders.Get().(*decoder) //nolint:errcheck // the pool holds nothing else
	defer decoders.Put(d)
	d.input.Reset(data)
	defer d.input.Reset(nil)
	d.Reset(&d.input)
	d.SetCustomStructTag(nameTag)
	if err := d.Decode(v); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return nil
}
