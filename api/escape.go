package api

import (
	"fmt"
	"strings"
	"unicode"
)

// OneLine makes foreign text, such as a label or a path, safe to print within one line of a
// terminal or a notice. Line breaks, control characters and invisible ones become escapes.
func OneLine(text string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !needsEscape(r):
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return out.String()
}

func needsEscape(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' '
	}
	// Emoji and several scripts need the two joiners.
	const nonJoiner, joiner = '\u200c', '\u200d'
	return r != joiner && r != nonJoiner && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}
