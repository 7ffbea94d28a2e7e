package hosts

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// mayName lists the files and folders outside this package that may name a host, each with its reason.
var mayName = map[string]string{
	"projections/lineage/tree.go":       "a released reducer keeps the prefixes by which it knows an MCP call",
	"internal/app/demo/":                "it plays recordings of two hosts",
	"internal/app/cli/demo.go":          "it says whose recordings those are",
	"internal/app/cli/mcp.go":           "its example is a command of one host",
	"internal/app/cli/notice_follow.go": "its --cursor is that of a page",
	"internal/app/process/process.go":   "a message gives one host's sandbox as an example",
	"api/client/connect.go":             "the same message",
	"internal/nodetest/":                "it plays hosts for tests",
	"bench/":                            "it plays a host",
}

// vocabulary is what belongs in descriptors alone.
type vocabulary struct {
	// whole are names of hosts, events and tools. Many are plain words, so only a whole string counts.
	whole []string
	// anywhere matches what counts within a longer string too.
	anywhere *regexp.Regexp
}

// ownWords mean something in this program too.
var ownWords = []string{"stop", "agent", "subagent", "task", "write", "edit", "patch", "replace", "bash", "powershell"}

func newVocabulary() (v vocabulary) {
	var patterns []string
	for _, h := range all {
		v.whole = slices.Concat(v.whole, []string{h.Name}, h.Events(true))
		for _, t := range h.tools {
			v.whole = append(v.whole, t.names...)
		}
		patterns = append(patterns, `\b`+regexp.QuoteMeta(h.Title)+`\b`, `host[- ]`+h.Name, `\.`+h.Name+`(/|$)`)
		if h.Name != "cursor" { // pages and style sheets have one too
			patterns = append(patterns, `\b`+h.Name+`\b`)
		}
		if h.mcpNames.prefix != "" {
			patterns = append(patterns, regexp.QuoteMeta(h.mcpNames.prefix))
		}
	}
	v.whole = slices.DeleteFunc(v.whole, func(word string) bool { return slices.Contains(ownWords, word) })
	v.anywhere = regexp.MustCompile(strings.Join(patterns, "|"))
	return v
}

var quotedText = regexp.MustCompile(`"[^"\n]*"`)

// find looks at the strings of a Go file, whose comments are prose, and at all of a file of the page.
func (v vocabulary) find(name string, text []byte) (found []string) {
	var pieces []string
	if path.Ext(name) == ".go" {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(name, -1, len(text)), text, nil, 0)
		for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
			if kind == token.STRING {
				pieces = append(pieces, literal)
			}
		}
	} else {
		pieces = append(quotedText.FindAllString(string(text), -1), strings.Split(string(text), "\n")...)
	}
	for _, piece := range pieces {
		piece = strings.Trim(piece, "\"`")
		if slices.Contains(v.whole, piece) || v.anywhere.MatchString(piece) {
			found = append(found, piece)
		}
	}
	return found
}

func isProductCode(name string) bool {
	isGo := path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
	return (isGo || strings.HasPrefix(name, "internal/server/web/page/")) && !strings.HasPrefix(name, "internal/hook/hosts/")
}

func TestOnlyDescriptorsNameAHostOrItsTools(t *testing.T) {
	v, top, used := newVocabulary(), os.DirFS("../../.."), map[string]bool{}
	err := fs.WalkDir(top, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isProductCode(name) {
			return err
		}
		text, err := fs.ReadFile(top, name)
		found := v.find(name, text)
		for allowed := range mayName {
			if len(found) > 0 && strings.HasPrefix(name, allowed) {
				used[allowed], found = true, nil
			}
		}
		if len(found) > 0 {
			t.Errorf("%s has %q; take that from the descriptors", name, found)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for allowed := range mayName {
		if !used[allowed] {
			t.Errorf("%s names no host, and needs no exception", allowed)
		}
	}
}

func TestANamedHostIsFound(t *testing.T) {
	v := newVocabulary()
	for _, c := range []struct {
		file, text string
		found      bool
	}{
		{"a.go", `h.Host == "codex"`, true},
		{"a.go", `[]string{"Bash"}`, true},
		{"a.go", `h.Event == "PreToolUse"`, true},
		{"a.go", `"start Claude Code"`, true},
		{"a.go", `"setup --host claude"`, true},
		{"a.go", `"codex exec"`, true},
		{"a.go", `Join(home, ".cursor")`, true},
		{"a.go", `"mcp__lineage__wait"`, true},
		{"a.js", `new Map([["codex", 1]])`, true},
		{"a.css", `.host-cursor {}`, true},
		{"a.html", `<p>Start Codex.</p>`, true},
		{"a.go", `"Write the journal" // as Codex does`, false},
		{"a.css", `a { cursor: pointer; }`, false},
	} {
		if found := v.find(c.file, []byte(c.text)); len(found) > 0 != c.found {
			t.Errorf("in %s, %q was found", c.text, found)
		}
	}
}
