package worktree

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// diskOf has these paths, and compares names in the given way. It counts the looks at it.
func diskOf(same func(a, b string) bool, looks *int, paths ...string) disk {
	return disk{
		exists: func(name string) bool {
			*looks++
			return slices.ContainsFunc(paths, func(p string) bool { return same(p, name) })
		},
		list: func(folder string) (names []string) {
			*looks++
			for _, p := range paths {
				if same(path.Dir(p), folder) {
					names = append(names, path.Base(p))
				}
			}
			return names
		},
	}
}

func TestWhereCaseIsIgnoredAPathHasOneSpelling(t *testing.T) {
	const stored = "/Users/ann/2031/Café/README.md"
	d := diskOf(strings.EqualFold, new(int), "/Users", "/Users/ann", "/Users/ann/2031", "/Users/ann/2031/Café", stored)
	for _, typed := range []string{stored, strings.ToLower(stored), strings.ToUpper(stored), "/users/ann/2031/Café/README.md"} {
		if got := d.asStored(typed); got != stored {
			t.Errorf("%s is %s", typed, got)
		}
	}
}

func TestWhereCaseCountsNamesStayApart(t *testing.T) {
	looks := 0
	d := diskOf(func(a, b string) bool { return a == b }, &looks, "/a", "/a/MAKEFILE", "/a/makefile", "/a/main.go")
	if got := d.asStored("/a/main.go"); got != "/a/main.go" || looks != 1 && runtime.GOOS != "darwin" {
		t.Errorf("got %s after %d looks", got, looks)
	}
	for _, name := range []string{"/a/MAKEFILE", "/a/makefile"} {
		if got := d.asStored(name); got != name {
			t.Errorf("%s is %s", name, got)
		}
	}
}

// To run the half that ignores case on Linux, set TMPDIR to such a file system.
func TestRealFollowsThisFileSystem(t *testing.T) {
	dir := Real(Clean(t.TempDir(), ""))
	if err := os.MkdirAll(filepath.Join(dir, "Shop", "src"), 0o700); err != nil {
		t.Fatal(err)
	}
	typed := dir + "/shop/SRC/New.go"
	want := typed
	if _, err := os.Stat(dir + "/SHOP"); err == nil {
		t.Log("this file system ignores case")
		want = dir + "/Shop/src/New.go"
	}
	if Real(typed) != want || AsStored(typed) != want {
		t.Errorf("%s is %s, and is stored as %s; want %s", typed, Real(typed), AsStored(typed), want)
	}
}
