package hosts

import (
	"strings"
	"unicode"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/jsonscan"
)

// label makes a label of the first of some fields that has text.
func label(object jsonscan.Object, keys ...string) string {
	for _, key := range keys {
		if text, _ := object.Get(key).Text(); strings.TrimSpace(text) != "" {
			return shorten(text)
		}
	}
	return ""
}

// shorten makes one short line of a model's words. It drops whatever could be a secret before it
// cuts, and before the label can reach the spool. It errs on the side of dropping, which costs a
// label little; the node's full detector is too slow to start in a forwarder.
func shorten(text string) string {
	var words []string
	length, previous := 0, ""
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }) {
		shown := word
		if couldBeSecret(word) || announcesSecret(previous) {
			shown = "[REDACTED]"
		}
		words, previous = append(words, shown), word
		if length += len(shown) + 1; length > 4*api.MaxLabelChars {
			break
		}
	}
	line := []rune(strings.Join(words, " "))
	if len(line) > api.MaxLabelChars {
		return string(line[:api.MaxLabelChars-1]) + "…"
	}
	return string(line)
}

func announcesSecret(word string) bool {
	word = strings.ToLower(word)
	name, assigns := strings.CutSuffix(word, ":")
	return word == "bearer" || assigns && namesSecret(name)
}

func namesSecret(name string) bool {
	for _, kind := range [...]string{"password", "passwd", "secret", "token", "key"} {
		if strings.HasSuffix(name, kind) {
			return true
		}
	}
	return false
}

func couldBeSecret(word string) bool {
	if name, value, _ := strings.Cut(word, "="); value != "" && namesSecret(strings.ToLower(name)) {
		return true
	}
	if _, address, isURL := strings.Cut(word, "://"); isURL && strings.Contains(address, "@") {
		return true
	}
	for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		isHash := strings.Trim(run, "0123456789abcdef") == "" && (len(run) < 32 || len(run) == 40 || len(run) == 64)
		if len(run) >= 16 && strings.ContainsAny(run, "0123456789") && !isHash {
			return true
		}
	}
	return false
}
