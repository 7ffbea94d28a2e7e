package events

import (
	"reflect"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// reader checks and reads the types of members.go in one pass, and leaves any other to the library.
// It takes the canonical form alone. It fails on any other, be that right or wrong, and does not say why.
type reader struct {
	data []byte
	// copied is data again. Strings are cut from it, which spares an allocation for each.
	copied string
	// at is how much has been read.
	at     int
	failed bool
}

// header gives an integer's value, or a length. For a string it also passes the text.
func (r *reader) header(kind tokenKind) int64 {
	t, rest, err := next(r.data[r.at:])
	if err != nil || t.kind != kind || !t.shortest {
		r.failed = true
		return 0
	}
	r.at = len(r.data) - len(rest)
	return t.n
}

// uncheckedText may not be UTF-8.
func (r *reader) uncheckedText() string {
	// Most of a record is short strings, whose length is in their first byte.
	if rest := r.copied[r.at:]; rest != "" && msgpcode.IsFixedString(rest[0]) {
		if end := 1 + int(rest[0]&msgpcode.FixedStrMask); end <= len(rest) {
			r.at += end
			return rest[1:end]
		}
	}
	length := int(r.header(stringToken))
	return r.copied[r.at-length : r.at]
}

// members reads a map, and returns how many members it had.
func (r *reader) members(members []member) int {
	count := int(r.header(mapToken))
	for i := 0; i < count && !r.failed; i++ {
		key := r.uncheckedText()
		for len(members) > 0 && members[0].key != key {
			members = members[1:]
		}
		if len(members) == 0 { // the key is unknown, repeated or out of order
			r.failed = true
			break
		}
		r.field(members[0].field)
		members = members[1:]
	}
	return count
}

func (r *reader) field(field any) {
	switch field := field.(type) {
	case *string:
		*field = r.uncheckedText()
		r.failed = r.failed || !utf8.ValidString(*field)
	case *int:
		*field = int(r.header(integerToken))
	case *int64:
		*field = r.header(integerToken)
	case *uint64:
		n := r.header(integerToken)
		r.failed = r.failed || n < 0
		*field = uint64(n)
	case *Hook:
		r.members(new(field.members())[:])
	case **Call:
		*field = new(Call)
		r.members(new((*field).members())[:])
	case **Origin:
		*field = new(Origin)
		r.members(new((*field).members())[:])
	case **Process:
		*field = new(Process)
		r.members(new((*field).members())[:])
	case *Checkpoint:
		r.members(new(field.members())[:])
	case *Evidence:
		r.members(new(field.members())[:])
	case *EntityDigest:
		r.members(new(field.members())[:])
	case *[]Evidence:
		*field = readList[Evidence](r)
	case *[]EntityDigest:
		*field = readList[EntityDigest](r)
	default:
		r.failed = r.failed || !r.byLibrary(field)
	}
}

// maxReserved bounds the room that a declared length is given before its elements are seen.
const maxReserved = 256

func readList[T any](r *reader) []T {
	count := int(r.header(arrayToken))
	list := make([]T, 0, min(count, maxReserved))
	for i := 0; i < count && !r.failed; i++ {
		list = append(list, *new(T))
		r.field(&list[i])
	}
	return list
}

// byLibrary reports whether it could read the field. It takes no nil, which a record's data may not be.
func (r *reader) byLibrary(field any) bool {
	start := r.at
	rest, canonical, err := walk(r.data[start:], shapeOf(reflect.TypeOf(field)), 0)
	if err != nil || !canonical || r.data[start] == msgpcode.Nil {
		return false
	}
	r.at = len(r.data) - len(rest)
	return decodeChecked(r.data[start:r.at], field) == nil
}
