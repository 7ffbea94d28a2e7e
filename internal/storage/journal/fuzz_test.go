package journal

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// A segment's own chain catches a change of its records, even one under a fresh gzip checksum.
func FuzzSegment(f *testing.F) {
	entry, _ := events.Encode(events.Record{At: 1, Body: &events.Withdrawn{ID: "n"}})
	pack, before := events.Pack([][]byte{entry.Canonical}), Boundary{Journal: "j"}
	after := before
	if err := after.advance(pack); err != nil {
		f.Fatal(err)
	}
	f.Add(slices.Concat[[]byte](before.encode(), after.encode(), wire.Packs(nil).Append(pack)))
	f.Add(slices.Concat[[]byte](before.encode(), after.encode(), wire.Packs(nil).Append(bytes.Replace(pack, []byte("\xa1n"), []byte("\xa1m"), 1))))
	f.Fuzz(func(t *testing.T, content []byte) {
		var file bytes.Buffer
		packed, _ := gzip.NewWriterLevel(&file, gzip.NoCompression)
		_, _ = packed.Write(content)
		_ = packed.Close()
		messages, _, _ := decodeSegment(&file)
		for _, m := range messages {
			if entries, err := events.DecodePack(m.Pack); err != nil || m.Sequence != 1 || !reflect.DeepEqual(entries, []events.Entry{entry}) {
				t.Fatalf("message %d is taken with %+v: %v", m.Sequence, entries, err)
			}
		}
	})
}

// A base's first line and a segment's name are taken only in the one form in which they are written.
func FuzzBoundary(f *testing.F) {
	f.Add(append(Boundary{Journal: "j \"k\"", Sequence: 2, Position: 7}.encode(), "a head"...))
	f.Add(fmt.Appendf(nil, segmentFormat, 1, 20))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, rest, sound := parseBoundary(data)
		if sound && !bytes.Equal(append(b.encode(), rest...), data) || !sound && b != (Boundary{}) {
			t.Fatalf("it is read as %+v, sound: %v", b, sound)
		}
		if s, isSegment := segmentAt(string(data)); isSegment && filepath.Base(s.Path) != fmt.Sprintf(segmentFormat, s.First, s.Last) {
			t.Fatalf("it is read as %+v", s)
		}
	})
}

// A mark is written in place, so anything may follow it, and a torn one must claim nothing else.
func FuzzMark(f *testing.F) {
	f.Add(uint64(2), uint64(7), int64(99), "j", uint8(0), []byte(nil))
	f.Add(uint64(2), uint64(7), int64(99), "", uint8(0), []byte(`journal "k" crc 0`))
	f.Add(uint64(2), uint64(7), int64(99), "j", uint8(5), []byte("00\n"))
	f.Fuzz(func(t *testing.T, sequence, position uint64, link int64, journal string, torn uint8, after []byte) {
		written, unnamed := Mark{sequence, position, link, journal}, Mark{sequence, position, link, ""}
		data := written.encode()
		data = append(data[:max(0, len(data)-int(torn))], after...)
		read := parseMark(data)
		if torn == 0 && journal != "" && read != written || read != (Mark{}) && !bytes.HasPrefix(data, read.encode()) {
			t.Fatalf("%+v is read as %+v", written, read)
		}
		if bytes.HasPrefix(data, unnamed.encode()) && read.Position != position {
			t.Fatalf("what follows %+v makes it %+v", unnamed, read)
		}
	})
}
