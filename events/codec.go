package events

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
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

// envelope is a record as it is stored.
type envelope struct {
	At   Time
	Data Body
	Type string
}

// Encode gives the entry that a reader of the journal will see for r. Its record is decoded from
// the new bytes, so what a node folds at first is exactly what a replay folds later.
func Encode(r Record) (Entry, error) {
	w := writer{make([]byte, 0, usualRecordBytes)}
	e := envelope{r.At, r.Body, r.Body.Type()}
	w.members(new(e.members())[:])
	return Decode(w.data)
}

// Decode reads one record. Its errors wrap [ErrMalformed] or [ErrUnknown].
func Decode(data []byte) (Entry, error) {
	// The type comes last, so the end of a record that this program wrote says what to read it into.
	for _, t := range recordTypes() {
		if !bytes.HasSuffix(data, t.ending) {
			continue
		}
		r := reader{data: data, copied: string(data)}
		e := envelope{Data: t.newBody()}
		members := e.members()
		whole := r.members(members[:]) == len(members)
		if whole && !r.failed && r.at == len(data) && e.Type == t.name && e.At.Valid() {
			return Entry{Record{e.At, e.Data}, data}, nil
		}
	}
	return decodeAnyForm(data)
}

// decodeAnyForm reads what another encoder has written, or says what is wrong with it.
func decodeAnyForm(data []byte) (Entry, error) {
	canonical, err := Canonical(data)
	if err != nil {
		return Entry{}, err
	}
	at, name, body, err := openEnvelope(canonical)
	if err != nil {
		return Entry{}, err
	}
	i := slices.IndexFunc(recordTypes(), func(t recordType) bool { return t.name == string(name) })
	if i < 0 {
		return Entry{}, fmt.Errorf("record type %.40q is %w", name, ErrUnknown)
	}
	entry := Entry{Record{at, recordTypes()[i].newBody()}, canonical}
	if err := Unmarshal(body, entry.Body); err != nil {
		return Entry{}, fmt.Errorf("%s record: %w", name, err)
	}
	return entry, nil
}

type recordType struct {
	name    string
	newBody func() Body
	// ending is the last bytes of such a record.
	ending []byte
}

var recordTypes = sync.OnceValue(func() (types []recordType) {
	for _, newBody := range bodies {
		name := newBody().Type()
		ending := append(Marshal("type"), Marshal(name)...)
		types = append(types, recordType{name, newBody, ending})
	}
	return types
})

func openEnvelope(record []byte) (at Time, name, body []byte, err error) {
	members, rest, _ := next(record)
	for i := int64(0); members.kind == mapToken && i < members.n; i++ {
		var key token
		var value []byte
		key, rest, _ = next(rest)
		value, rest, _ = split(rest)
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
