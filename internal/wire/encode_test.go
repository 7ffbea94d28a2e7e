package wire_test

import (
	"encoding/json"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// Random requests have every field, so one of a new kind shows here.
func TestARequestReadsBackAsTheLibrarysWould(t *testing.T) {
	dice := rand.New(rand.NewSource(1))
	for range 200 {
		value, _ := quick.Value(reflect.TypeFor[wire.Request](), dice)
		request, _ := value.Interface().(wire.Request)
		request.Token += "\"\\\x00\n\u2028<"
		if request.Hook != nil {
			request.Hook.ObservedAt = events.Time(dice.Int63n(1 << 42))
		}
		want, _ := json.Marshal(request)
		var read wire.Request
		err := json.Unmarshal(request.JSON(), &read)
		if got, _ := json.Marshal(read); err != nil || string(got) != string(want) {
			t.Fatalf("%s reads back as %s (%v), want %s", request.JSON(), got, err, want)
		}
	}
}
