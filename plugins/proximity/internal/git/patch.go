package git

import (
	"context"
	"crypto/sha256"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// span is the lines from one up to another, counted from 0. It is empty where lines are put in or taken out.
type span struct{ from, to int }

// touches includes neighbours, since git cannot merge changes with no unchanged line between them.
func (s span) touches(other span) bool { return s.from <= other.to && other.from <= s.to }

// hunk replaces some lines of the base.
type hunk struct {
	base, own span
	// text is a digest of the new lines.
	text [sha256.Size]byte
}

func (h hunk) equals(other hunk) bool { return h.base == other.base && h.text == other.text }

// patch is the change of one file.
type patch struct {
	// result stands for the file afterwards: its mode if that has changed, and its blob if it is committed.
	result string
	hunks  []hunk
}

// includes reports whether p does all that another patch from the same base does.
func (p patch) includes(other patch) bool {
	isMissing := func(h hunk) bool { return !slices.ContainsFunc(p.hunks, h.equals) }
	if len(other.hunks) == 0 {
		return p.result == other.result
	}
	return !slices.ContainsFunc(other.hunks, isMissing)
}

// patchOptions find the hunks that git's merge would.
var patchOptions = []string{
	"-p", "-U0", "--histogram", "--no-indent-heuristic", "--inter-hunk-context=0", "--full-index",
	"--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=all", "--src-prefix=a/", "--dst-prefix=b/",
}

// patchOf runs diff-tree or diff-index on some paths. It gives each file under its new name.
func (c *Checkout) patchOf(ctx context.Context, paths []string, command string, args ...string) (map[string]patch, error) {
	output, err := c.git(ctx, "", slices.Concat([]string{command}, patchOptions, args, literally(paths))...)
	return readPatches(output), err
}

func readPatches(output string) map[string]patch {
	patches := map[string]patch{}
	// Every line of a file's text begins with + or -, so none can pass for a header.
	for _, text := range strings.Split("\n"+output, "\ndiff --git ")[1:] {
		path, p := readPatch(strings.TrimSuffix(text, "\n"))
		p.hunks = append(patches[path].hunks, p.hunks...) // a change of type comes as two
		patches[path] = p
	}
	return patches
}

var hunkHeader = regexp.MustCompile(`^-(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

func readPatch(text string) (path string, p patch) {
	parts := strings.Split(text, "\n@@ ")
	header := strings.Split(parts[0], "\n")
	// The first line has the name twice, unless the file is renamed.
	path = strings.TrimPrefix(unquote(header[0][(len(header[0])+1)/2:]), "b/")
	for _, line := range header[1:] {
		switch word, rest, _ := strings.Cut(line, " "); {
		case strings.HasPrefix(line, "rename to "):
			path = unquote(strings.TrimPrefix(rest, "to "))
		case word == "index" || word == "new" || word == "deleted":
			p.result += line
		}
	}
	for _, part := range parts[1:] {
		numbers := hunkHeader.FindStringSubmatch(part)
		if numbers == nil {
			continue
		}
		h := hunk{base: spanOf(numbers[1], numbers[2]), own: spanOf(numbers[3], numbers[4])}
		if _, added, adds := strings.Cut(part, "\n+"); adds {
			h.text = sha256.Sum256([]byte(added))
		}
		p.hunks = append(p.hunks, h)
	}
	return path, p
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && strings.HasPrefix(name, `"`) {
		return plain
	}
	return name
}

// spanOf reads a hunk's first line and count. Without lines, the first is the one before the place.
func spanOf(first, count string) span {
	from, _ := strconv.Atoi(first)
	length, err := strconv.Atoi(count)
	if err != nil {
		length = 1
	}
	if length > 0 {
		from--
	}
	return span{from, from + length}
}
