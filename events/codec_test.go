package events_test

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/lineage-node/lineage-node/events"
)

func TestHostileBytesAreMalformed(t *testing.T) {
	for name, data := range map[string]string{
		"a huge array": "\xdd\xff\xff\xff\xff", "a huge map": "\xdf\xff\xff\xff\xff", "a huge string": "\xdb\xff\xff\xff\xff",
		"huge bytes": "\xc6\xff\xff\xff\xff", "an extension": "\xd4\x01\x00", "a float": "\xca\x00\x00\x00\x00", "nothing": "",
		"deep nesting": strings.Repeat("\x91", 8<<20), "trailing bytes": "\x80\x00", "a repeated key": "\x82\xa1a\x01\xa1a\x02",
		"a key that is no string": "\x81\x01\x01", "a string that is not UTF-8": "\xa1\xff", "an integer above 2^53": "\xcf\x00\x20\x00\x00\x00\x00\x00\x01",
		"an envelope without data": "\x81\xa2at\x01",
	} {
		if _, err := events.Decode([]byte(data)); !errors.Is(err, events.ErrMalformed) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestCanonicalHeadersAreTheShortest(t *testing.T) {
	for _, edge := range []int64{0, 16, 32, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 32, 1<<53 - 1} {
		for _, n := range []int64{edge - 1, edge, edge + 1, -edge - 1, -edge} {
			values := []any{n}
			if 0 <= n && n <= math.MaxUint16+2 {
				values = append(values, strings.Repeat("x", int(n)), make([]int64, n))
			}
			for _, value := range values {
				wide, _ := msgpack.Marshal(value)
				want := compact(t, value)
				if got, err := events.Canonical(wide); err != nil || !bytes.Equal(got, want) || !bytes.Equal(events.Marshal(value), want) {
					t.Errorf("%T of %d: got %.12x (%v), want %.12x", value, n, got, err, want)
				}
			}
		}
	}
}

func TestAbsentAndEmptyStayApart(t *testing.T) {
	for _, ids := range []*[]string{nil, {}, {"n"}} {
		want := &events.Admitted{InvocationID: "i", NoticeIDs: ids}
		entry, err := events.Encode(events.Record{At: 1, Body: want})
		if err != nil || !reflect.DeepEqual(entry.Body, want) {
			t.Errorf("%+v came back as %+v (%v)", want, entry.Body, err)
		}
	}
}

// laterWithdrawn is a record as a later release might declare it: its Go fields renamed and in
// another order, and with a new optional one.
type laterWithdrawn struct {
	Why    string `json:"why,omitempty"`
	By     string `json:"actor,omitempty"`
	Notice string `json:"id"`
}

func (*laterWithdrawn) Type() string { return "withdrawn" }

func TestOnlyTagsAndValuesAreStored(t *testing.T) {
	today, _ := events.Encode(events.Record{At: 1, Body: &events.Withdrawn{ID: "n", Actor: "a"}})
	later, err := events.Encode(events.Record{At: 1, Body: &laterWithdrawn{Notice: "n", By: "a"}})
	if err != nil || !bytes.Equal(today.Canonical, later.Canonical) {
		t.Errorf("the same facts are stored as %x and %x (%v)", today.Canonical, later.Canonical, err)
	}
	if _, err := events.Encode(events.Record{At: 1, Body: &laterWithdrawn{Why: "x"}}); !errors.Is(err, events.ErrUnknown) {
		t.Errorf("a field in use that this release lacks gives %v", err)
	}
}
