package git

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// quoted writes a name as git does in a patch.
func quoted(name string) string {
	var text strings.Builder
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			text.WriteString(`\` + string(rune(c)))
		case c < ' ' || c > '~':
			fmt.Fprintf(&text, `\%03o`, c)
		default:
			text.WriteByte(c)
		}
	}
	if text.String() == name {
		return name
	}
	return `"` + text.String() + `"`
}

// Whatever a file is called and holds, its patch is read as that file's one hunk.
func FuzzHunks(f *testing.F) {
	f.Add("cart.go", "", "x")
	f.Add("a b/c b/a", "", "diff --git a/x b/x\n@@ -1 +1 @@\nrename to y")
	f.Add("注\"\n", "from here", "\n\n\\ No newline at end of file")
	f.Fuzz(func(t *testing.T, name, formerName, added string) {
		readPatches(added)
		if name == "" {
			return
		}
		header := "diff --git " + quoted("a/"+name) + " " + quoted("b/"+name) + "\n"
		if formerName != "" {
			header = fmt.Sprintf("diff --git %s %s\nrename from %s\nrename to %s\n", quoted("a/"+formerName), quoted("b/"+name), quoted(formerName), quoted(name))
		}
		count := 1 + strings.Count(added, "\n")
		read := func(lines string) map[string]patch {
			return readPatches(fmt.Sprintf("%sindex 1..2 100644\n@@ -3,2 +3,%d @@ func\n-a\n-b\n+%s\n", header, count, strings.ReplaceAll(lines, "\n", "\n+")))
		}
		patches := read(added)
		hunks := patches[name].hunks
		if len(patches) != 1 || len(hunks) != 1 || hunks[0].base != (span{2, 4}) || hunks[0].own != (span{2, 2 + count}) {
			t.Fatalf("it is read as %+v", patches)
		}
		if read(added + "x")[name].includes(patches[name]) {
			t.Fatal("other lines pass for the same change")
		}
	})
}

// No name is taken for another, or hides the file after it.
func FuzzRawDiff(f *testing.F) {
	f.Add("cart.go", "pay.go")
	f.Add(":100644 100644 a b R100", "a\nb")
	f.Add("x\x00y\x00z", ":1 2 3 4 R\x00a\x00")
	f.Fuzz(func(t *testing.T, from, to string) {
		readRawDiff(from)
		if strings.ContainsRune(from+to, 0) || from == "last" || to == "last" {
			return
		}
		d := readRawDiff(":100644 100644 a b R090\x00" + from + "\x00" + to + "\x00:100644 000000 c 0 D\x00last\x00")
		if moved := d[to]; moved == nil || moved != d[from] || moved.kind != Renamed || moved.from != from || moved.to != to {
			t.Fatalf("the move is read as %+v", moved)
		}
		if last := d["last"]; last == nil || last.kind != Deleted || last.baseBlob != "c" {
			t.Fatalf("the file after it is read as %+v", last)
		}
	})
}

// A file of any name is listed once for each entry, and cannot pass for the head or the branch.
func FuzzStatus(f *testing.F) {
	for _, name := range []string{"cart.go", " a  b ", "# branch.oid x", "1 .M N... 100", "u"} {
		f.Add(name)
	}
	checkout := &Checkout{Top: f.TempDir()}
	f.Fuzz(func(t *testing.T, name string) {
		if name == "" {
			return
		}
		(&Status{Checkout: checkout}).read([]string{name}, true)
		if strings.HasSuffix(name, "/") || strings.Contains(name, "..") {
			return
		}
		s := &Status{Checkout: checkout}
		rewritten := s.read([]string{
			"# branch.oid head", "# branch.head main",
			"1 .M N... 100644 100644 100644 a b " + name, "u UU N... 100644 100644 100644 100644 a b c " + name, "? " + name,
		}, true)
		want := []Dirty{{Path: name}, {Path: name, Brought: true}, {Path: name, untracked: true}}
		for i := range want {
			want[i].Stamp = StampOf(s.Top, name)
		}
		if s.Head != "head" || s.Branch != "main" || !slices.Equal(s.Dirty, want) || rewritten[name] != "b" {
			t.Fatalf("it is read as %+v and %v", s, rewritten)
		}
	})
}

// No name takes the size of the file before or after it.
func FuzzStagedSizes(f *testing.F) {
	f.Add("logo.png", uint32(7))
	f.Add("  size: 9\tflags: 0\n", uint32(0))
	f.Add("\xff\n", uint32(1<<32-1))
	f.Fuzz(func(t *testing.T, name string, size uint32) {
		readStagedSizes(name)
		if name == "" || strings.ContainsRune(name, 0) || name == "first" || name == "last" {
			return
		}
		entry := func(name string, size uint32) string {
			return fmt.Sprintf("%s\x00  ctime: 1:2\n  mtime: 1:2\n  dev: 3\tino: 4\n  uid: 0\tgid: 0\n  size: %d\tflags: 0\n", name, size)
		}
		sizes := readStagedSizes(entry("first", 1) + entry(name, size) + entry("last", 2))
		if !maps.Equal(sizes, map[string]uint32{"first": 1, name: size, "last": 2}) {
			t.Fatalf("the sizes are read as %v", sizes)
		}
	})
}

// No subject makes a pulled commit pass for the worktree's own, or hides one that is.
func FuzzReflog(f *testing.F) {
	f.Add("Add a cart")
	f.Add("commit (merge): x HEAD@{1} commit")
	f.Fuzz(func(t *testing.T, subject string) {
		since := time.Unix(10, 0)
		readOwnCommits([]string{subject}, "base", since)
		reflog := []string{"pulled HEAD@{13} pull: " + subject, "own HEAD@{12} commit: " + subject, "base HEAD@{11} commit: " + subject}
		commits := readOwnCommits(reflog, "base", since)
		if len(commits) != 1 || commits[0].ID != "own" || commits[0].At.Unix() != 12 {
			t.Fatalf("its own commits are read as %+v", commits)
		}
	})
}
