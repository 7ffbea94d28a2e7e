package wire

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/lineage-node/lineage-node/events"
)

// JSON is the request as encoding/json would read it back. That package first builds an encoder for
// each type, which a forwarder would pay for at every hook.
func (r Request) JSON() []byte {
	const usualBytes = 1024
	return appendValue(make([]byte, 0, usualBytes), reflect.ValueOf(r))
}

// appendValue knows only the kinds that a request is made of.
func appendValue(text []byte, v reflect.Value) []byte {
	switch {
	case v.Type() == reflect.TypeFor[events.Time]():
		return appendString(text, events.Time(v.Int()).String())
	case v.Kind() == reflect.String:
		return appendString(text, v.String())
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(text, v.Bool())
	case v.Kind() == reflect.Pointer:
		return appendValue(text, v.Elem())
	case v.Kind() == reflect.Struct:
		return append(appendFields(append(text, '{'), v), '}')
	case v.Kind() == reflect.Slice:
		text = append(text, '[')
		for i := range v.Len() {
			text = appendValue(appendComma(text), v.Index(i))
		}
		return append(text, ']')
	}
	return strconv.AppendInt(text, v.Int(), 10)
}

// appendFields leaves out those that are zero, which read back the same.
func appendFields(text []byte, v reflect.Value) []byte {
	for i := range v.NumField() {
		if v.Field(i).IsZero() {
			continue
		}
		if field := v.Type().Field(i); field.Anonymous {
			text = appendFields(text, v.Field(i))
		} else {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			text = append(appendString(appendComma(text), name), ':')
			text = appendValue(text, v.Field(i))
		}
	}
	return text
}

func appendComma(text []byte) []byte {
	if last := text[len(text)-1]; last == '{' || last == '[' {
		return text
	}
	return append(text, ',')
}

func appendString(text []byte, s string) []byte {
	const hex = "0123456789abcdef"
	text = append(text, '"')
	for _, c := range []byte(s) {
		if c < ' ' || c == '"' || c == '\\' {
			text = append(text, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		} else {
			text = append(text, c)
		}
	}
	return append(text, '"')
}
