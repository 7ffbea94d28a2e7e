package words

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Size gives a number of bytes, as in "19 MiB".
func Size(bytes uint64) string {
	switch {
	case bytes >= 10<<30 || bytes > 0 && bytes%(1<<30) == 0:
		return Number(bytes>>30) + " GiB"
	case bytes >= 1<<20:
		return Number(bytes>>20) + " MiB"
	}
	return Number((bytes+1023)>>10) + " KiB"
}

// SizeLimit gives a size that the user has chosen, in decimal units if it is a round number of those.
func SizeLimit(bytes uint64) string {
	switch {
	case bytes%1e9 == 0:
		return Number(bytes/1e9) + " GB"
	case bytes%1e6 == 0:
		return Number(bytes/1e6) + " MB"
	}
	return Size(bytes)
}

var sizeUnits = map[string]float64{
	"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// ParseSize reads a size as people type it: 500MB, 1.5GiB, "2 G". A bare number is refused, since
// whoever leaves out the unit seldom means bytes.
func ParseSize(text string) (uint64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	factor, known := sizeUnits[strings.TrimSpace(unit)]
	if err != nil || !known || number*factor >= math.MaxInt64 {
		return 0, errors.New("must be a size such as 500MB or 2GiB")
	}
	return uint64(number * factor), nil
}
