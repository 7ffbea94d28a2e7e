package proximity

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lineage-node/lineage-node/api"
)

// A typed pattern is refused, or else it is one line that stays in the worktree and covers what it names.
func FuzzTypedPattern(f *testing.F) {
	for _, typed := range []string{"./src//cart.go", `docs\`, "db/**/*.sql", "a/../../x", "C:/x", "~/x", "[a-z].go", " ", "."} {
		f.Add(typed)
	}
	top := filepath.ToSlash(f.TempDir())
	f.Fuzz(func(t *testing.T, typed string) {
		pattern, err := readPattern(typed, top, path.Clean)
		if err != nil {
			return
		}
		names := strings.Split(pattern, "/")
		if slices.Contains(names, "..") || slices.Contains(names, "") || slices.Contains(names, ".") || api.OneLine(pattern) != pattern {
			t.Fatalf("%q is read as %q", typed, pattern)
		}
		if file := strings.NewReplacer("*", "x", "?", "x").Replace(pattern); !covers(pattern, file) {
			t.Fatalf("%q does not cover %q", pattern, file)
		}
	})
}

// Matching agrees with a search of all ways, and two patterns that cover one file are known to intersect.
func FuzzPatternMatching(f *testing.F) {
	f.Add("src/**/*.go", "**/c?rt.*", "src/a/cart.go")
	f.Add("**", "a*/[b]", "a*/[b]")
	f.Add("a/**", "*/?", "a/注")
	f.Fuzz(func(t *testing.T, a, b, file string) {
		// The reference takes exponential time.
		if all := a + "/" + b + "/" + file; len(all) > 60 || !utf8.ValidString(all) || strings.ContainsAny(all, "\x00\\") {
			return
		}
		if want := matchesByName(strings.Split(a, "/"), strings.Split(file, "/")); covers(a, file) != want {
			t.Fatalf("that %q covers %q should be %v", a, file, want)
		}
		if shared := intersect(a, b); shared != intersect(b, a) || !shared && covers(a, file) && covers(b, file) {
			t.Fatalf("%q and %q intersect: %v, given %q", a, b, shared, file)
		}
	})
}

func matchesByName(pattern, names []string) bool {
	switch {
	case len(pattern) == 0:
		return len(names) == 0
	case pattern[0] == "**":
		return matchesByName(pattern[1:], names) || len(names) > 0 && matchesByName(pattern, names[1:])
	case len(names) == 0:
		return false
	}
	return matchesName([]rune(pattern[0]), []rune(names[0])) && matchesByName(pattern[1:], names[1:])
}

func matchesName(pattern, name []rune) bool {
	switch {
	case len(pattern) == 0:
		return len(name) == 0
	case len(pattern) > 1 && pattern[0] == '*' && pattern[1] == '*':
		return matchesName(pattern[1:], name)
	case pattern[0] == '*':
		return matchesName(pattern[1:], name) || len(name) > 0 && matchesName(pattern, name[1:])
	}
	return len(name) > 0 && (pattern[0] == '?' || pattern[0] == name[0]) && matchesName(pattern[1:], name[1:])
}

// A .gitignore means the same however it is saved, and no other line hides one that names the file.
func FuzzIgnoreRules(f *testing.F) {
	f.Add("# mine\nbuild/\n!keep\n/*.log", "src/build/a.go")
	f.Add("/\n**\n\n", "a")
	f.Fuzz(func(t *testing.T, rules, file string) {
		if strings.HasPrefix(rules, "\ufeff") {
			return
		}
		if listsFile(rules, file) != listsFile("\ufeff"+strings.ReplaceAll(rules, "\n", "\r\n"), file) {
			t.Fatal("a byte order mark or CRLF changes its meaning")
		}
		if !listsFile(rules+"\n*.log\n", file+".log") {
			t.Fatalf("%q is not found", file+".log")
		}
	})
}
