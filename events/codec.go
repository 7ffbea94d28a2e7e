package events

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/vmihailenco/msgpack/v5"
)

var (
	// ErrMalformed marks bytes that are no record in any release.
	ErrMalformed = errors.New("malformed record")
	// ErrUnknown marks a record type, field or version that only a newer release can read.
	ErrUnknown = errors.New("not known to this release")
)

// Entry is a record together with the canonical bytes from which it was decoded.
type Entry struct {
	Record
	Canonical []byte
}

// Encode gives the entry that a reader of the journal will see for r. Its record is decoded from
// the new bytes, so what a node folds at first is exactly what a replay folds later.
func Encode(r Record) (Entry, error) {
	data, err := Marshal(struct {
		At   Time   `json:"at"`
		Data Body   `json:"data"`
		Type string `json:"type"`
	}{r.At, r.Body, r.Body.Type()})
	if err != nil {
		return Entry{}, err
	}
	return Decode(data)
}

// Decode reads one record. Its errors wrap [ErrMalformed] or [ErrUnknown].
func Decode(data []byte) (Entry, error) {
	canonical, err := Canonical(data)
	if err != nil {
		return Entry{}, err
	}
	at, name, body, err := openEnvelope(canonical)
	if err != nil {
		return Entry{}, err
	}
	newBody, known := bodyOf()[string(name)]
	if !known {
		return Entry{}, fmt.Errorf("record type %.40q is %w", name, ErrUnknown)
	}
	entry := Entry{Record{at, newBody()}, canonical}
	if err := decodeChecked(body, entry.Body); err != nil {
		return Entry{}, fmt.Errorf("%s record: %w", name, err)
	}
	return entry, nil
}

var bodyOf = sync.OnceValue(func() map[string]func() Body {
	byName := make(map[string]func() Body, len(bodies))
	for _, body := range bodies {
		byName[body().Type()] = body
	}
	return byName
})

func openEnvelope(canonical []byte) (at Time, name, body []byte, err error) {
	envelope, rest, _ := next(canonical)
	for i := int64(0); envelope.kind == mapToken && i < envelope.n; i++ {
		var key token
		var value []byte
		key, rest, _ = next(rest)
		value, rest = split(rest)
		switch t, _, _ := next(value); {
		case string(key.text) == "at" && t.kind == integerToken:
			at = Time(t.n)
		case string(key.text) == "type" && t.kind == stringToken:
			name = t.text
		case string(key.text) == "data" && t.kind == mapToken:
			body = value
		default:
			return 0, nil, nil, fmt.Errorf("this form of the field %.40q is %w", key.text, ErrUnknown)
		}
	}
	if !at.Valid() || name == nil || body == nil {
		return 0, nil, nil, fmt.Errorf("%w: it needs at, type and data", ErrMalformed)
	}
	return at, name, body, nil
}

// Pack joins encoded records into one journal message.
func Pack(records [][]byte) []byte {
	header := token{kind: arrayToken, n: int64(len(records))}.appendTo(nil)
	return bytes.Join(append([][]byte{header}, records...), nil)
}

// Unpack splits a journal message into its encoded records.
func Unpack(pack []byte) ([][]byte, error) {
	t, rest, err := next(pack)
	var records [][]byte
	for i := int64(0); err == nil && t.kind == arrayToken && i < t.n; i++ {
		record := rest
		rest, _, err = walk(record, 0)
		records = append(records, record[:len(record)-len(rest)])
	}
	if err == nil && (t.kind != arrayToken || len(rest) > 0) {
		err = errors.New("a pack must be one array")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return records, nil
}

// DecodePack reads the records of a journal message. With an error it returns those before the
// one that it could not read.
func DecodePack(pack []byte) ([]Entry, error) {
	records, err := Unpack(pack)
	entries := make([]Entry, len(records))
	for i, record := range records {
		if entries[i], err = Decode(record); err != nil {
			return entries[:i], err
		}
	}
	return entries, err
}

// Marshal encodes v as msgpack, naming fields by their json tags.
func Marshal(v any) ([]byte, error) {
	encoder := msgpack.GetEncoder()
	defer msgpack.PutEncoder(encoder)
	out := bytes.NewBuffer(make([]byte, 0, 512))
	encoder.Reset(out)
	encoder.SetCustomStructTag("json")
	encoder.UseCompactInts(true)
	encoder.SetSortMapKeys(true)
	if err := encoder.Encode(v); err != nil {
		return nil, fmt.Errorf("encode: %w", err)
	}
	return out.Bytes(), nil
}

// Unmarshal checks the structure of data, then decodes it into v, refusing unknown fields.
func Unmarshal(data []byte, v any) error {
	if _, err := check(data); err != nil {
		return err
	}
	return decodeChecked(data, v)
}

// decoder is pooled with its reader and its settings.
type decoder struct {
	*msgpack.Decoder
	input *bytes.Reader
}

var decoders = sync.Pool{New: func() any {
	d := decoder{input: new(bytes.Reader)}
	d.Decoder = msgpack.NewDecoder(d.input)
	d.SetCustomStructTag("json")
	d.DisallowUnknownFields(true)
	return &d
}}

func decodeChecked(data []byte, v any) error {
	d := decoders.Get().(*decoder) //nolint:errcheck // the pool holds nothing else
	d.input.Reset(data)
	err := d.Decode(v)
	d.input.Reset(nil)
	decoders.Put(d)
	if err == nil {
		return nil
	}
	// The library has no error type for this case.
	if field, unknown := strings.CutPrefix(err.Error(), "msgpack: unknown field "); unknown {
		return fmt.Errorf("field %.60s is %w", field, ErrUnknown)
	}
	return fmt.Errorf("%w: %w", ErrMalformed, err)
}
