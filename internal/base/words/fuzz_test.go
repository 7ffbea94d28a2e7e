package words_test

import (
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/internal/base/words"
)

// A time that is understood means the same to the node, to which it is sent in RFC 3339. An age is never in the future.
func FuzzParseMoment(f *testing.F) {
	for _, text := range []string{"10 minutes ago", "-1d", "yesterday 3pm", "14:30 UTC", "2026-03-01", "2026-03-01T14:30:00.5+02:00", "01/03/2026"} {
		f.Add(text)
	}
	now := time.Date(2026, 3, 2, 12, 0, 0, 0, time.FixedZone("", -5*3600))
	f.Fuzz(func(t *testing.T, text string) {
		typed, err := words.ParseMoment(text, now)
		if year := typed.UTC().Year(); err != nil || year < 0 || year > 9999 {
			return
		}
		if _, err := words.ParseAge(text); err == nil && typed.After(now) {
			t.Fatalf("the age %q is at %s", text, typed)
		}
		if received, err := words.ParseMoment(typed.UTC().Format(time.RFC3339Nano), now.UTC()); err != nil || !received.Equal(typed) {
			t.Fatalf("%q is %s here, and %s there: %v", text, typed, received, err)
		}
	})
}

// A length of time that Go reads too means the same, but for rounding.
func FuzzParseDuration(f *testing.F) {
	for _, text := range []string{"90s", "-1h30m", "1.5h", "2 hours", "9999999h", "1µs"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := words.ParseDuration(text)
		if want, goErr := time.ParseDuration(text); err == nil && goErr == nil && (got-want).Abs() > time.Millisecond {
			t.Fatalf("%q is %s, and in Go %s", text, got, want)
		}
	})
}
