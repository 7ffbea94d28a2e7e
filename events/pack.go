package events

import (
	"bytes"
	"errors"
	"fmt"
)

// Pack joins encoded records into one journal message.
func Pack(records [][]byte) []byte {
	header := appendHeader(nil, arrayToken, int64(len(records)))
	return bytes.Join(append([][]byte{header}, records...), nil)
}

// Unpack splits a journal message into its encoded records, which it does not check.
func Unpack(pack []byte) ([][]byte, error) {
	t, rest, err := next(pack)
	records := make([][]byte, 0, min(max(t.n, 0), 256))
	for i := int64(0); err == nil && t.kind == arrayToken && i < t.n; i++ {
		var record []byte
		record, rest, err = split(rest)
		records = append(records, record)
	}
	if err == nil && (t.kind != arrayToken || len(rest) > 0) {
		err = errors.New("a pack must be one array")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return records, nil
}

// DecodePack reads the records of a journal message. With an error it returns those before the
// one that it could not read.
func DecodePack(pack []byte) ([]Entry, error) {
	records, err := Unpack(pack)
	entries := make([]Entry, len(records))
	for i, record := range records {
		if entries[i], err = Decode(record); err != nil {
			return entries[:i], err
		}
	}
	return entries, err
}
