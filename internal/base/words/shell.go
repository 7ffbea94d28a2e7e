package words

import "strings"

// ForShell makes foreign text, such as an id or a path, one word of a POSIX shell command. It
// returns the text itself only if every shell reads it so, and no program takes it for an option.
// Quotes do not hide a leading hyphen from the program: put such a word after a flag or after "--".
func ForShell(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:+-"
	if text != "" && text[0] != '-' && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
