package broker

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

func blockRecord(sequence uint64, body []byte) []byte {
	record := binary.LittleEndian.AppendUint32(nil, uint32(lengthBytes+sequenceBytes+len(body)))
	record = binary.LittleEndian.AppendUint64(record, sequence)
	return append(record, body...)
}

// What a message holds is never taken for a sequence, and what follows a leap cannot hide it.
func FuzzBlock(f *testing.F) {
	f.Add(blockRecord(1<<40, nil))
	f.Add([]byte("\xff\xff\xff\xff garbage"))
	f.Fuzz(func(t *testing.T, data []byte) {
		sound := slices.Concat(blockRecord(7, data), blockRecord(8, data))
		if leaps(bytes.NewReader(sound)) {
			t.Fatal("a sound block leaps")
		}
		if !leaps(bytes.NewReader(slices.Concat(sound, blockRecord(9|1<<40, nil), data))) {
			t.Fatal("a flipped bit is missed")
		}
		if leaps(bytes.NewReader(data)) && len(data) < 2*(lengthBytes+sequenceBytes) {
			t.Fatal("less than two records leap")
		}
	})
}
