package events

import (
	"bytes"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Marshal gives v as msgpack in canonical form, naming fields by their json tags. v may hold
// structs, pointers, slices, strings, bools, int, int64, uint64 and map[string]string, and no type
// that holds itself. Marshal panics on any other.
func Marshal(v any) []byte {
	value := reflect.ValueOf(v)
	room := scratch.Get().(*[64 << 10]byte) //nolint:errcheck // the pool holds nothing else
	defer scratch.Put(room)
	return bytes.Clone(layoutOf(value.Type()).write(room[:0], value))
}

// scratch is where a value is written before its size is known.
var scratch = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (l *layout) write(dst []byte, v reflect.Value) []byte {
	switch l.kind {
	case reflect.String:
		return appendString(dst, v.String())
	case reflect.Int, reflect.Int64:
		return appendHeader(dst, integerToken, v.Int())
	case reflect.Uint64:
		return appendHeader(dst, integerToken, int64(min(v.Uint(), math.MaxInt64))) // too large either way
	case reflect.Bool:
		if v.Bool() {
			return append(dst, msgpcode.True)
		}
		return append(dst, msgpcode.False)
	case reflect.Struct:
		return l.writeStruct(dst, v)
	}
	switch {
	case v.IsNil():
		return append(dst, msgpcode.Nil)
	case l.kind == reflect.Pointer:
		return l.element.write(dst, v.Elem())
	case l.kind == reflect.Interface:
		return layoutOf(v.Elem().Type()).write(dst, v.Elem())
	case l.kind == reflect.Map:
		return appendMap(dst, v.Interface().(map[string]string)) //nolint:errcheck // layoutOf allows no other
	}
	dst = appendHeader(dst, arrayToken, int64(v.Len()))
	for i := range v.Len() {
		dst = l.element.write(dst, v.Index(i))
	}
	return dst
}

func (l *layout) writeStruct(dst []byte, v reflect.Value) []byte {
	present := make([]*field, 0, 32)
	for i := range l.fields {
		if f := &l.fields[i]; !f.omitEmpty || !f.isEmpty(v.Field(f.index)) {
			present = append(present, f)
		}
	}
	dst = appendHeader(dst, mapToken, int64(len(present)))
	for _, f := range present {
		dst = f.write(append(dst, f.key...), v.Field(f.index))
	}
	return dst
}

func (l *layout) isEmpty(v reflect.Value) bool {
	if l.kind == reflect.String || l.kind == reflect.Slice || l.kind == reflect.Map {
		return v.Len() == 0
	}
	return v.IsZero()
}

func appendMap(dst []byte, m map[string]string) []byte {
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	dst = appendHeader(dst, mapToken, int64(len(keys)))
	for _, key := range keys {
		dst = appendString(appendString(dst, key), m[key])
	}
	return dst
}

func appendString(dst []byte, text string) []byte {
	return append(appendHeader(dst, stringToken, int64(len(text))), text...)
}
