package setup

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/lineage-node/lineage-node/internal/base/words"
)

// shellHome is how a POSIX shell names the user's home, and how our plugins do.
const shellHome = "~"

// onWindows is a variable, so that tests can see anywhere what is written there.
var onWindows = runtime.GOOS == "windows"

// shell is how a shell wants a program's path quoted.
type shell struct{ opening, escapedQuote string }

var (
	posix      = shell{opening: "'", escapedQuote: `'\''`}
	powerShell = shell{opening: "& '", escapedQuote: "''"}
)

func systemShell() shell {
	if onWindows {
		return powerShell
	}
	return posix
}

func (s shell) quote(program string) string {
	if below, inHome := strings.CutPrefix(program, shellHome+"/"); inHome {
		return shellHome + "/" + s.quote(below) // within quotes it would not be expanded
	}
	program = filepath.ToSlash(program) // which Git Bash, cmd and PowerShell all take
	word := words.ForShell(program)
	if s == posix || word == program {
		return word
	}
	return s.opening + strings.ReplaceAll(program, "'", s.escapedQuote) + "'"
}

// unquote reads back what quote wrote, and nothing else.
func (s shell) unquote(word string) (program string, ok bool) {
	if below, inHome := strings.CutPrefix(word, shellHome+"/"); inHome {
		program, ok = s.unquote(below)
		return shellHome + "/" + program, ok
	}
	program = word
	if inner, quoted := strings.CutPrefix(word, s.opening); quoted {
		program = strings.ReplaceAll(strings.TrimSuffix(inner, "'"), s.escapedQuote, "'")
	}
	return filepath.FromSlash(program), s.quote(program) == word
}

// Quote makes one argument of a path, for a command that the user is told to type.
func Quote(argument string) string { return strings.TrimPrefix(systemShell().quote(argument), "& ") }
