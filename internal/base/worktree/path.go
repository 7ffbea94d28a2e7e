package worktree

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// Clean gives a path one spelling, whichever system or host wrote it: forward slashes, no dot
// segments, and a lower-case drive letter. A relative path is taken from the folder base. It
// returns "" rather than guess.
func Clean(name, base string) string {
	if name == "" || strings.ContainsRune(name, 0) {
		return ""
	}
	name = strings.TrimPrefix(name, `\\?\`)
	if name != "" && name[0] == '/' && hasDrive(name[1:]) {
		name = name[1:] // as in a file URL
	}
	switch {
	case hasDrive(name):
		rest := strings.ReplaceAll(name[2:], `\`, "/")
		if rest != "" && rest[0] != '/' {
			return "" // what is left of C:\temp once \t has been read as a tab
		}
		return strings.ToLower(name[:2]) + path.Clean("/"+rest)
	case strings.HasPrefix(name, `\\`):
		return "/" + path.Clean(strings.ReplaceAll(name, `\`, "/"))
	case strings.HasPrefix(name, "//") && filepath.Separator == '\\':
		return "/" + path.Clean(name)
	case strings.HasPrefix(name, "/"):
		return path.Clean(name)
	case base == "":
		return ""
	}
	return Clean(base+"/"+name, "")
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
}

// Real resolves the symbolic links in a clean path and spells it [AsStored], as far as the path exists
// on this machine.
func Real(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	for existing := name; ; {
		if resolved, err := filepath.EvalSymlinks(existing); err == nil {
			if runtime.GOOS != "windows" { // where that has also corrected the case
				resolved = thisDisk.asStored(resolved)
			}
			return Clean(resolved+"/"+name[len(existing):], "")
		}
		if existing = parent(existing); existing == "" {
			return name
		}
	}
}

// parent returns the folder above a clean path, or "" at the top.
func parent(name string) string {
	i := strings.LastIndexByte(name, '/')
	switch {
	case i < 0 || i == len(name)-1:
		return ""
	case i == 0 || i == 2 && hasDrive(name):
		return name[:i+1]
	}
	return name[:i]
}
