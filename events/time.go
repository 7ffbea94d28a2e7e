package events

import (
	"fmt"
	"strings"
	"time"
)

// Time is an instant in milliseconds since the Unix epoch. Zero means absent.
type Time int64

// Spans of time that can be added to a [Time].
const (
	Second Time = 1000
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// TimeOf converts t. The zero time.Time becomes the absent Time.
func TimeOf(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// ParseTime reads an RFC 3339 time.
func ParseTime(text string) (Time, error) {
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not an RFC 3339 time", text)
	}
	return Time(t.UnixMilli()), nil
}

// IsTimeKey reports whether a stored field of that name holds a Time.
func IsTimeKey(name string) bool { return name == "at" || strings.HasSuffix(name, "At") }

// UTC converts t. The absent Time becomes the zero time.Time.
func (t Time) UTC() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t)).UTC()
}

// Valid reports whether t is present and has an RFC 3339 form.
func (t Time) Valid() bool {
	const endOfYear9999 = 253402300799999
	return t > 0 && t <= endOfYear9999
}

const timeLayout = "2006-01-02T15:04:05.000Z"

// String gives t in RFC 3339, in UTC.
func (t Time) String() string { return time.UnixMilli(int64(t)).UTC().Format(timeLayout) }

// MarshalJSON writes t as an RFC 3339 string.
func (t Time) MarshalJSON() ([]byte, error) { return t.appendQuoted(nil), nil }

func (t Time) appendQuoted(dst []byte) []byte {
	return append(time.UnixMilli(int64(t)).UTC().AppendFormat(append(dst, '"'), timeLayout), '"')
}

// UnmarshalJSON reads an RFC 3339 string.
func (t *Time) UnmarshalJSON(data []byte) (err error) {
	*t, err = ParseTime(strings.Trim(string(data), `"`))
	return err
}
