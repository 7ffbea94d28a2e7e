package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/jsonscan"
)

// Records pass between msgpack and JSON without going through Go structs, so an export keeps
// absent, empty and zero apart, and keeps fields that this release does not know.

// Line gives a record as a line of an export, without the line break. The record must have come
// through [events.Canonical], because the library trusts the lengths that it reads.
func Line(dst []byte, position uint64, canonical []byte) ([]byte, error) {
	var envelope struct {
		At   events.Time        `msgpack:"at"`
		Data msgpack.RawMessage `msgpack:"data"`
		Type string             `msgpack:"type"`
	}
	decoder := msgpack.GetDecoder()
	defer msgpack.PutDecoder(decoder)
	decoder.Reset(bytes.NewReader(canonical))
	decoder.DisallowUnknownFields(true)
	if err := decoder.Decode(&envelope); err != nil {
		return nil, fmt.Errorf("%w: %w", events.ErrMalformed, err)
	}
	dst = strconv.AppendUint(append(dst, `{"position":`...), position, 10)
	dst = appendString(append(dst, `,"type":`...), envelope.Type)
	dst = appendString(append(dst, `,"at":`...), envelope.At.String())
	decoder.Reset(bytes.NewReader(envelope.Data))
	dst, err := appendJSON(append(dst, `,"data":`...), decoder, "")
	return append(dst, '}'), err
}

func appendJSON(dst []byte, d *msgpack.Decoder, key string) ([]byte, error) {
	code, err := d.PeekCode()
	switch {
	case err != nil:
		return nil, err
	case msgpcode.IsString(code):
		text, err := d.DecodeString()
		return appendString(dst, text), err
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		n, _ := d.DecodeMapLen() // the structure has been checked
		return appendMembers(dst, d, n, '{')
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		n, _ := d.DecodeArrayLen()
		return appendMembers(dst, d, n, '[')
	case code == msgpcode.Nil:
		return append(dst, "null"...), d.Skip()
	case code == msgpcode.True || code == msgpcode.False:
		return strconv.AppendBool(dst, code == msgpcode.True), d.Skip()
	}
	n, err := d.DecodeInt64()
	if events.IsTimeKey(key) && events.Time(n).Valid() {
		return appendString(dst, events.Time(n).String()), err
	}
	return strconv.AppendInt(dst, n, 10), err
}

func appendMembers(dst []byte, d *msgpack.Decoder, n int, opener byte) (_ []byte, err error) {
	dst = append(dst, opener)
	for i := range n {
		var key string
		if i > 0 {
			dst = append(dst, ',')
		}
		if opener == '{' {
			key, _ = d.DecodeString()
			dst = append(appendString(dst, key), ':')
		}
		if dst, err = appendJSON(dst, d, key); err != nil {
			return nil, err
		}
	}
	return append(dst, opener+2), nil // in ASCII, } and ] lie two after { and [
}

func appendString(dst []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(dst, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return append(dst, oneLine(quoted)...)
}

// oneLine escapes the one character that encoding/json leaves and some tools take for a line break.
func oneLine(document []byte) []byte {
	return bytes.ReplaceAll(document, []byte("\u0085"), []byte(`\u0085`))
}

// recordOf gives the record that the members of a line, other than its position, stand for.
func recordOf(line jsonscan.Object) ([]byte, error) {
	var out bytes.Buffer
	encoder := msgpack.GetEncoder()
	defer msgpack.PutEncoder(encoder)
	encoder.Reset(&out)
	members := make([]jsonscan.Member, 0, len(line))
	for _, m := range line {
		if m.Key != "position" {
			members = append(members, m)
		}
	}
	if err := encodeMembers(encoder, members, true, 0); err != nil {
		return nil, fmt.Errorf("%w: %w", events.ErrMalformed, err)
	}
	return out.Bytes(), nil
}

func encodeMembers(e *msgpack.Encoder, members []jsonscan.Member, keyed bool, depth int) (err error) {
	switch {
	case depth >= api.MaxNesting:
		return errors.New("it is nested too deeply")
	case keyed:
		err = e.EncodeMapLen(len(members))
	default:
		err = e.EncodeArrayLen(len(members))
	}
	for i := 0; err == nil && i < len(members); i++ {
		if keyed {
			_ = e.EncodeString(members[i].Key) // into memory
		}
		err = encodeValue(e, members[i], depth)
	}
	return err
}

func encodeValue(e *msgpack.Encoder, m jsonscan.Member, depth int) error {
	switch v := m.Value; {
	case v.IsString():
		text, err := v.Text()
		if err != nil {
			return fmt.Errorf("%s %w", m.Key, err)
		}
		if events.IsTimeKey(m.Key) {
			if t, err := time.Parse(time.RFC3339Nano, text); err == nil && t.Nanosecond()%int(time.Millisecond) == 0 {
				return e.EncodeInt(t.UnixMilli())
			}
			return fmt.Errorf("%s is not a time in whole milliseconds", m.Key)
		}
		return e.EncodeString(text)
	case v.IsObject() || v.IsArray():
		var members []jsonscan.Member
		if err := v.Each(func(m jsonscan.Member) error { members = append(members, m); return nil }); err != nil {
			return err
		}
		return encodeMembers(e, members, v.IsObject(), depth+1)
	case string(v) == "null":
		return e.EncodeNil()
	case string(v) == "true" || string(v) == "false":
		return e.EncodeBool(v.IsTrue())
	}
	n, err := wholeNumber(m.Value)
	if err != nil {
		return fmt.Errorf("%s %w", m.Key, err)
	}
	return e.EncodeInt(n)
}

// wholeNumber also reads 1.0 and 1e3, which is how some JSON tools write integers back.
func wholeNumber(v jsonscan.Value) (int64, error) {
	n, err := strconv.ParseFloat(string(v), 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) > 1<<53 {
		return 0, errors.New("is not an integer of at most 53 bits")
	}
	return int64(n), nil
}
