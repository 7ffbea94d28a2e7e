package events

import (
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Unmarshal reads one msgpack value into the zero value that v points to, which is of a type that
// [Marshal] takes. Its errors wrap [ErrMalformed], or [ErrUnknown] for a field that v lacks.
func Unmarshal(data []byte, v any) error {
	if readCanonical(data, v) == nil {
		return nil
	}
	// Only the general check can tell another spelling from a fault, and which fault comes first.
	canonical, err := Canonical(data)
	if err != nil {
		return err
	}
	reflect.ValueOf(v).Elem().SetZero()
	return readCanonical(canonical, v)
}

// sharedTextBytes bounds the inputs whose strings are all cut from one copy. Any of them that is
// kept holds on to the whole copy.
const sharedTextBytes = 1 << 10

var errNotCanonical = fmt.Errorf("%w: it is not in canonical form", ErrMalformed)

// reader decodes canonical msgpack, and refuses anything else. It trusts no declared length, and
// nests only as deep as the Go type does.
type reader struct {
	data []byte
	// text is data as a string, if that is short.
	text string
	at   int
}

func readCanonical(data []byte, v any) error {
	r := reader{data: data}
	if len(data) <= sharedTextBytes {
		r.text = string(data)
	}
	target := reflect.ValueOf(v).Elem()
	if err := r.value(layoutOf(target.Type()), target); err != nil {
		return err
	} else if r.at < len(data) {
		return errNotCanonical
	}
	return nil
}

func (r *reader) value(l *layout, v reflect.Value) (err error) {
	if r.skip(msgpcode.Nil) {
		v.SetZero()
		return nil
	}
	switch l.kind {
	case reflect.String:
		text, err := r.string()
		v.SetString(text)
		return err
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return r.integer(v)
	case reflect.Bool:
		if v.SetBool(r.skip(msgpcode.True)); !v.Bool() && !r.skip(msgpcode.False) {
			return errMismatch
		}
		return nil
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return r.value(l.element, v.Elem())
	case reflect.Interface:
		// The caller has put a pointer there, since the bytes cannot name a Go type.
		if v.IsNil() || v.Elem().Kind() != reflect.Pointer {
			return errMismatch
		}
		return r.value(layoutOf(v.Elem().Type()).element, v.Elem().Elem())
	case reflect.Slice:
		return r.slice(l.element, v)
	case reflect.Map:
		return r.stringMap(v)
	default:
		return r.fields(l.fields, v)
	}
}

var errMismatch = fmt.Errorf("%w: a value is of the wrong type", ErrMalformed)

// skip passes a one-byte value, if that comes next.
func (r *reader) skip(code byte) bool {
	if r.at >= len(r.data) || r.data[r.at] != code {
		return false
	}
	r.at++
	return true
}

// header passes the next token, which must be of the given kind, and returns its number.
func (r *reader) header(kind tokenKind) (int64, error) {
	t, rest, err := next(r.data[r.at:])
	switch {
	case err != nil || !t.shortest:
		return 0, errNotCanonical
	case t.kind != kind:
		return 0, errMismatch
	}
	r.at = len(r.data) - len(rest)
	return t.n, nil
}

func (r *reader) string() (_ string, err error) {
	var n int64
	if rest := r.data[r.at:]; len(rest) > int(msgpcode.FixedStrMask)+1 && msgpcode.IsFixedString(rest[0]) {
		n = int64(rest[0] & msgpcode.FixedStrMask) // most values are short strings
		r.at += 1 + int(n)
	} else {
		n, err = r.header(stringToken)
	}
	start := r.at - int(n)
	switch {
	case err != nil:
		return "", err
	case !utf8.Valid(r.data[start:r.at]):
		return "", errNotCanonical
	case r.text != "":
		return r.text[start:r.at], nil
	}
	return string(r.data[start:r.at]), nil
}

func (r *reader) integer(v reflect.Value) error {
	n, err := r.header(integerToken)
	switch {
	case err != nil:
	case v.CanInt() && !v.OverflowInt(n):
		v.SetInt(n)
	case v.CanUint() && n >= 0:
		v.SetUint(uint64(n))
	default:
		return errMismatch
	}
	return err
}

func (r *reader) slice(element *layout, v reflect.Value) error {
	n, err := r.header(arrayToken)
	if n == 0 {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0)) // empty is not absent
	}
	for i := 0; err == nil && i < int(n); i++ {
		if i == v.Cap() {
			v.Grow(min(int(n)-i, max(i, 16))) // only as far as elements turn out to be there
		}
		v.SetLen(i + 1)
		err = r.value(element, v.Index(i))
	}
	return err
}

func (r *reader) stringMap(v reflect.Value) error {
	n, err := r.header(mapToken)
	m, previous := make(map[string]string, min(n, 32)), ""
	for i := int64(0); err == nil && i < n; i++ {
		key, keyErr := r.string()
		value, valueErr := r.string()
		if err = errors.Join(keyErr, valueErr); err == nil && i > 0 && key <= previous {
			err = errNotCanonical
		}
		m[key], previous = value, key
	}
	v.Set(reflect.ValueOf(m))
	return err
}

// fields needs no lookup, because the keys come in the order of the fields.
func (r *reader) fields(fields []field, v reflect.Value) error {
	n, err := r.header(mapToken)
	for ; err == nil && n > 0; n-- {
		rest := r.data[r.at:]
		for len(fields) > 0 && !beginsWith(rest, fields[0].key) {
			fields = fields[1:]
		}
		if len(fields) == 0 {
			key, _ := r.string()
			return fmt.Errorf("field %.60q is %w", key, ErrUnknown)
		}
		r.at += len(fields[0].key)
		err, fields = r.value(fields[0].layout, v.Field(fields[0].index)), fields[1:]
	}
	return err
}

func beginsWith(data []byte, key string) bool {
	return len(data) >= len(key) && data[0] == key[0] && string(data[:len(key)]) == key
}
