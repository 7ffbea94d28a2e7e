package textfile

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

// A text gives the same lines however it is saved.
func FuzzLines(f *testing.F) {
	f.Add("a\n\n b \nlast")
	f.Add("注\U0001f600\r\n\t\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "\ufeff") {
			return
		}
		var want []string
		for line := range strings.Lines(text) {
			if trimmed := strings.TrimSpace(line); trimmed != "" {
				want = append(want, trimmed)
			}
		}
		wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), string(wide)} {
			if got := linesIn(t, saved); !slices.Equal(got, want) {
				t.Fatalf("%q gives %q", saved, got)
			}
		}
	})
}

func linesIn(t *testing.T, saved string) (all []string) {
	lines, err := NewLines(strings.NewReader(saved), 2*len(saved))
	for err == nil {
		var line []byte
		line, err = lines.Next()
		if err == nil {
			all = append(all, string(line))
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return all
}
