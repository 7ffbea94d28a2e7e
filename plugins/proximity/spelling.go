package proximity

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
)

const maxPatternBytes = 256

// resolver gives an absolute path without its symbolic links, and in the case that it has on disk.
type resolver func(name string) string

func resolverOf(ctx context.Context, r *plugin.Request) resolver {
	return func(name string) string {
		located, _ := r.Locate(ctx, name) // the path is known even if its repository is not
		if located.Worktree == "" {
			return located.Path
		}
		return strings.TrimSuffix(located.Worktree+"/"+located.Path, "/")
	}
}

// readPattern gives a pattern one spelling, in which a folder ends in /**.
func readPattern(typed, top string, resolve resolver) (string, error) {
	refuse := func(why string) (string, error) {
		return "", api.Errorf(api.InvalidInput, "the pattern %.80q %s", typed, why)
	}
	slashed := strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/")
	pattern := fromTop(path.Clean(slashed), top, resolve)
	names := strings.Split(pattern, "/")
	switch {
	case slashed == "":
		return refuse("is blank")
	case len(pattern) > maxPatternBytes:
		return "", api.Errorf(api.LimitExceeded, "a pattern may have %d bytes", maxPatternBytes)
	case api.OneLine(pattern) != pattern || !utf8.ValidString(pattern):
		return refuse("has a character that cannot be shown")
	case names[0] == "" || names[0] == ".." || names[0] == "~" || strings.HasSuffix(names[0], ":"):
		return refuse("lies outside the holder's worktree, " + clip(top))
	case slices.ContainsFunc(names, func(name string) bool { return name != "**" && strings.Contains(name, "**") }):
		return refuse("has ** within a name; it stands for whole folders, as in src/**/*.go")
	case !specialsAreLiteral(top, pattern):
		return refuse("has [, {, or a leading !, but names nothing that exists; only *, ? and ** are wildcards")
	}
	if info, err := os.Stat(top + "/" + pattern); strings.HasSuffix(slashed, "/") || err == nil && info.IsDir() {
		pattern = path.Join(pattern, "**")
	}
	return pattern, nil
}

// fromTop spells a pattern as hooks do a file: from the top of the worktree.
func fromTop(pattern, top string, resolve resolver) string {
	if len(pattern) > api.MaxPathBytes { // it will be refused
		return pattern
	}
	whole := pattern
	if !filepath.IsAbs(pattern) && !path.IsAbs(pattern) {
		whole = top + "/" + pattern
	}
	if rest, isInside := strings.CutPrefix(resolve(whole)+"/", top+"/"); isInside {
		return path.Clean(rest)
	}
	return pattern
}

// specialsAreLiteral tells a name such as [id].tsx from the wildcards that other tools have.
func specialsAreLiteral(top, pattern string) bool {
	last := strings.LastIndexAny(pattern, "[{")
	if last < 0 && !strings.HasPrefix(pattern, "!") {
		return true
	}
	name, _, _ := strings.Cut(pattern[max(last, 0):], "/")
	_, err := os.Lstat(top + "/" + pattern[:max(last, 0)] + name)
	return err == nil
}
