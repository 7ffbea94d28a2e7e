package events

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// layout says how the values of one Go type are stored. It is worked out once for each type, so
// that a value is written in canonical form straight away and read back in one pass. A general
// msgpack library needs a pass to sort, one to check and one to decode.
type layout struct {
	kind reflect.Kind
	// element is that of a pointer or slice.
	element *layout
	// fields are those of a struct, in the order in which they are stored.
	fields []field
}

type field struct {
	*layout
	name string
	// key is the name as it is stored, with its header.
	key       string
	index     int
	omitEmpty bool
}

var layouts sync.Map // by reflect.Type

// layoutOf panics on a type that has no stored form, which is a fault of the program and not of its input.
func layoutOf(t reflect.Type) *layout {
	if known, found := layouts.Load(t); found {
		return known.(*layout) //nolint:errcheck // the map holds nothing else
	}
	l := &layout{kind: t.Kind()}
	switch l.kind {
	case reflect.Bool, reflect.String, reflect.Int, reflect.Int64, reflect.Uint64, reflect.Interface:
	case reflect.Pointer, reflect.Slice:
		l.element = layoutOf(t.Elem())
	case reflect.Struct:
		l.fields = fieldsOf(t)
	default:
		if t != reflect.TypeFor[map[string]string]() {
			panic(fmt.Sprintf("events: %v has no stored form", t))
		}
	}
	layouts.Store(t, l)
	return l
}

func fieldsOf(t reflect.Type) (fields []field) {
	for i := range t.NumField() {
		declared := t.Field(i)
		name, option, _ := strings.Cut(declared.Tag.Get("json"), ",")
		if name == "" || name == "-" || !declared.IsExported() {
			panic(fmt.Sprintf("events: %v.%s must be exported, with its stored name in a json tag", t, declared.Name))
		}
		fields = append(fields, field{layoutOf(declared.Type), name, string(appendString(nil, name)), i, option == "omitempty"})
	}
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	return fields
}
