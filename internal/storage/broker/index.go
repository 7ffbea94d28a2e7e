package broker

import (
	"bufio"
	"encoding/binary"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
)

// A record of a JetStream block begins with its length and its sequence, both little-endian.
const (
	lengthBytes   = 4
	sequenceBytes = 8
	// hasHeaders is a flag in the length. The other two are flags in the sequence.
	hasHeaders  = 1 << 31
	isErased    = 1 << 63
	isTombstone = 1 << 62
)

// maxLeap is more records than a block can hold.
const maxLeap = 1 << 20

// dropUnsafeIndexes removes the index of each stream in which a record's sequence leaps ahead.
//
// With an index, JetStream believes a sequence before it has looked at the record's checksum, and
// makes an entry for each sequence in between: one flipped bit takes all of a machine's memory.
// Without one it checks the checksums first, and the damage shows as missing messages.
func dropUnsafeIndexes(storeDir string, log *slog.Logger) error {
	return filepath.WalkDir(storeDir, func(path string, _ fs.DirEntry, _ error) error {
		// What cannot be read is left for JetStream to report.
		if filepath.Base(path) != "index.db" {
			return nil
		}
		folder := filepath.Dir(path)
		entries, _ := os.ReadDir(folder)
		damaged := slices.IndexFunc(entries, func(entry fs.DirEntry) bool {
			return filepath.Ext(entry.Name()) == ".blk" && blockLeaps(filepath.Join(folder, entry.Name()))
		})
		if damaged < 0 {
			return nil
		}
		log.Warn("a block of the store is damaged, so all of them are checked", "block", filepath.Join(folder, entries[damaged].Name()))
		return os.Remove(path)
	})
}

func blockLeaps(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return leaps(file)
}

// leaps reports whether a sequence in a block is more than maxLeap beyond those before it.
// It stops where the records can no longer be told apart, since JetStream notices that by itself.
func leaps(block io.Reader) bool {
	records := bufio.NewReaderSize(block, 64<<10)
	var highest uint64
	for {
		header, err := records.Peek(lengthBytes + sequenceBytes)
		if err != nil {
			return false
		}
		length := int(binary.LittleEndian.Uint32(header) &^ hasHeaders)
		sequence := binary.LittleEndian.Uint64(header[lengthBytes:]) &^ isErased
		if length < len(header) {
			return false
		}
		if sequence&isTombstone == 0 {
			if highest > 0 && sequence > highest+maxLeap {
				return true
			}
			highest = max(highest, sequence)
		}
		if _, err := records.Discard(length); err != nil {
			return false
		}
	}
}
