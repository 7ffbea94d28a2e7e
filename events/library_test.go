package events_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/lineage-node/lineage-node/events"
)

// The tests in this file hold our codec against a general msgpack library.

func compact(t testing.TB, v any) []byte {
	t.Helper()
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.SetCustomStructTag("json")
	encoder.UseCompactInts(true)
	if err := encoder.Encode(v); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// readByLibrary gives the body of a record that has been checked, in a new value of like's type.
func readByLibrary(t testing.TB, record []byte, like events.Body) any {
	t.Helper()
	var envelope struct {
		Data msgpack.RawMessage `msgpack:"data"`
	}
	body := reflect.New(reflect.TypeOf(like).Elem()).Interface()
	err := msgpack.Unmarshal(record, &envelope)
	decoder := msgpack.NewDecoder(bytes.NewReader(envelope.Data))
	decoder.SetCustomStructTag("json")
	decoder.DisallowUnknownFields(true)
	if err = errors.Join(err, decoder.Decode(body)); err != nil {
		t.Fatalf("the library refuses %x: %v", record, err)
	}
	return body
}

// fill gives v random contents, around the sizes at which a header grows.
func fill(dice *rand.Rand, v reflect.Value) {
	size := []int{0, 1, 2, 15, 16, 31, 32, 300}[dice.IntN(8)]
	switch v.Kind() {
	case reflect.String:
		v.SetString(strings.Repeat([]string{"a", "é", "\xc2\xa4type"}[dice.IntN(3)], size))
	case reflect.Bool:
		v.SetBool(dice.IntN(2) == 0)
	case reflect.Int, reflect.Int64:
		v.SetInt((dice.Int64N(1<<54) - 1<<53) >> dice.IntN(55))
	case reflect.Uint64:
		v.SetUint(dice.Uint64N(1<<53) >> dice.IntN(55))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(dice, v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), min(size, 17), 17))
		for i := range v.Len() {
			fill(dice, v.Index(i))
		}
	default:
		for _, field := range v.Fields() {
			if dice.IntN(4) > 0 {
				fill(dice, field)
			}
		}
	}
}

func TestEveryRecordTypeIsStoredAsTheLibraryStoresIt(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for _, name := range events.Types() {
		for range 200 {
			blank, err := events.Decode(compact(t, map[string]any{"at": 1, "type": name, "data": struct{}{}}))
			if err != nil {
				t.Fatal(err)
			}
			fill(dice, reflect.ValueOf(blank.Body).Elem())
			unsorted := compact(t, map[string]any{"at": 1, "type": name, "data": blank.Body})

			ours, err := events.Encode(blank.Record)
			theirs, theirErr := events.Decode(unsorted)
			if err != nil || theirErr != nil || !reflect.DeepEqual(ours, theirs) {
				t.Fatalf("%+v is stored as %x (%v), and by the library as %x (%v)", blank.Body, ours.Canonical, err, theirs.Canonical, theirErr)
			}
			if want := readByLibrary(t, ours.Canonical, ours.Body); !reflect.DeepEqual(ours.Body, want) {
				t.Fatalf("we read %+v, and the library %+v", ours.Body, want)
			}
		}
	}
}

func TestAValueOfTheWrongTypeIsMalformed(t *testing.T) {
	for name, data := range map[string]map[string]any{
		"a number for a string":   {"writer": 1},
		"a negative position":     {"from": -1},
		"a string for a flag":     {"recomputed": "true"},
		"an array for a struct":   {"records": []any{[]any{1, 2}}},
		"a struct for an array":   {"records": struct{}{}},
		"a flag for a number":     {"sum": true},
		"a string for the struct": {"records": []any{"x"}},
	} {
		if _, err := events.Decode(compact(t, map[string]any{"at": 1, "type": "checkpoint", "data": data})); !errors.Is(err, events.ErrMalformed) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
