// Package words puts counts and spans of time into English, reads such spans, and quotes for a shell.
package words

import (
	"strconv"
	"strings"
	"time"
)

// Number groups thousands, as in 12,345.
func Number[N int | int64 | uint64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count gives "1 notice" or "2 notices".
func Count[N int | int64 | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// List gives "a, b or c".
func List(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Span gives a length of time in its largest unit, as in "4 minutes".
func Span(d time.Duration) string {
	switch d = d.Abs(); {
	case d < time.Minute:
		return Count(int(d.Seconds()), "second")
	case d < time.Hour:
		return Count(int(d.Minutes()), "minute")
	case d < 48*time.Hour:
		return Count(int(d.Hours()), "hour")
	}
	return Count(int(d.Hours()/24), "day")
}

// Relative gives "4 minutes ago", "just now" or "in 2 hours".
func Relative(t, now time.Time) string {
	switch d := now.Sub(t); {
	case d.Abs() < time.Second:
		return "just now"
	case d < 0:
		return "in " + Span(d.Round(time.Second))
	default:
		return Span(d) + " ago"
	}
}

// Age is [Span] for a column, as in "4m".
func Age(d time.Duration) string {
	number, unit, _ := strings.Cut(Span(max(d, 0)), " ")
	return number + unit[:1]
}
