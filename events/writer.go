package events

import (
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// writer appends the types of members.go in canonical form, and leaves any other to the library.
type writer struct{ data []byte }

func (w *writer) header(kind tokenKind, n int64) { w.data = appendHeader(w.data, kind, n) }

func (w *writer) text(s string) {
	w.header(stringToken, int64(len(s)))
	w.data = append(w.data, s...)
}

func (w *writer) members(members []member) {
	members = slices.DeleteFunc(members, func(m member) bool { return !m.present })
	w.header(mapToken, int64(len(members)))
	for _, m := range members {
		w.text(m.key)
		w.field(m.field)
	}
}

func (w *writer) field(field any) {
	switch field := field.(type) {
	case *string:
		w.text(*field)
	case *int:
		w.header(integerToken, int64(*field))
	case *int64:
		w.header(integerToken, *field)
	case *uint64:
		w.header(integerToken, int64(*field))
	case *Hook:
		w.members(new(field.members())[:])
	case **Call:
		w.members(new((*field).members())[:])
	case **Origin:
		w.members(new((*field).members())[:])
	case **Process:
		w.members(new((*field).members())[:])
	case *Checkpoint:
		w.members(new(field.members())[:])
	case *Evidence:
		w.members(new(field.members())[:])
	case *EntityDigest:
		w.members(new(field.members())[:])
	case *[]Evidence:
		writeList(w, *field)
	case *[]EntityDigest:
		writeList(w, *field)
	default:
		w.data = append(w.data, Marshal(field)...)
	}
}

func writeList[T any](w *writer, list []T) {
	if list == nil {
		w.data = append(w.data, msgpcode.Nil)
		return
	}
	w.header(arrayToken, int64(len(list)))
	for i := range list {
		w.field(&list[i])
	}
}
