package seek

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// Whatever stands under sound checksums, a snapshot is refused or gives a state that holds no more than it does.
func FuzzSnapshot(f *testing.F) {
	state := reducer.Head{Position: 2, Projections: []reducer.ProjectionHead{{Name: "p", Entities: []reducer.Entity{{Table: "t", Key: "k", Facts: map[string]string{"a": "b"}}}}}}
	f.Add([]byte(`{"position":2,"spans":[{"first":1}]}`), events.Marshal(difference{State: state, Removed: []entityName{{"p", "t", "gone"}}}))
	f.Fuzz(func(t *testing.T, description, content []byte) {
		if s, sound := parseLine(withChecksum(description)); sound {
			splitIntoRuns([]Snapshot{s, s})
		}
		var file bytes.Buffer
		packed, _ := gzip.NewWriterLevel(&file, gzip.NoCompression)
		_, _ = packed.Write(content)
		_ = packed.Close()
		d, err := unpack(file.Bytes())
		if err != nil {
			return
		}
		head := stateAfter([]*difference{d})
		if changes := differenceOf(&d.State, head); sizeOf(&changes.State) > 0 {
			t.Fatalf("%+v gives %+v", d, head)
		}
	})
}
