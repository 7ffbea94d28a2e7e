package internal_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	linkTarget  = regexp.MustCompile(`\]\(([^): ]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor = regexp.MustCompile(`[^a-z0-9_ -]`)
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// anchorsOf gives the names by which GitHub links to a page's headings.
func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	if len(pages) == 0 {
		t.Fatal("no pages were found")
	}
	indexes := []string{"../README.md", "../CONTRIBUTING.md"}
	listed := map[string]bool{}
	for _, page := range slices.Concat(pages, indexes, []string{"../examples/README.md", "../replaytests/frozen/README.md"}) {
		for _, match := range linkTarget.FindAllStringSubmatch(readPage(t, page), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if slices.Contains(indexes, page) {
				listed[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if anchor != "" && !slices.Contains(anchorsOf(readPage(t, target)), anchor) {
				t.Errorf("%s links to %s, which is no heading there", page, match[1])
			}
		}
	}
	for _, page := range pages {
		if !listed[page] {
			t.Errorf("neither the README nor CONTRIBUTING.md lists %s", page)
		}
	}
}
