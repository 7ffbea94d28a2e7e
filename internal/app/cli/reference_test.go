package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/plugins/proximity"
)

const top = "../../../"

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	nodetest.Check(t, err)
	return string(text)
}

func commandTree() *cobra.Command {
	return (&app{extensions: daemon.Extensions{Plugins: []plugin.Plugin{proximity.New()}}}).root()
}

func TestTheReferenceHasEveryName(t *testing.T) {
	page := read(t, top+"docs/reference.md")
	names := regexp.MustCompile(`"(LINEAGE_[A-Z_]+)"|Subject\w+ += "(lineage\.[a-z0-9.]+)"|Code = "([a-z-]+)"`)
	found := 0
	nodetest.Check(t, filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "nodetest") {
			return err
		}
		for _, match := range names.FindAllStringSubmatch(read(t, path), -1) {
			found++
			if !strings.Contains(page, "`"+match[1]+match[2]+match[3]) {
				t.Errorf("%s, from %s, is not in the reference", match[0], path)
			}
		}
		return err
	}))
	if found < 40 {
		t.Errorf("only %d names were found in the source", found)
	}
}

// TestDocumentedCommandsExist parses each command line in the manual and in the help's examples.
func TestDocumentedCommandsExist(t *testing.T) {
	pages, _ := filepath.Glob(top + "docs/*.md")
	var text strings.Builder
	for _, page := range append(pages, top+"README.md") {
		text.WriteString(read(t, page))
	}
	for queue := []*cobra.Command{commandTree()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		text.WriteString(queue[0].Example + "\n")
	}
	lines := regexp.MustCompile(`(?m)^ *(?:\w+=\S+ )*lineage-node ([a-z][^#|&><\n\\]*)`).FindAllStringSubmatch(text.String(), -1)
	for _, line := range lines {
		root := commandTree()
		root.InitDefaultCompletionCmd()
		command, rest, err := root.Find(regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line[1], -1))
		if err == nil {
			err = command.ParseFlags(rest)
		}
		if err != nil || command.ValidateArgs(command.Flags().Args()) != nil {
			t.Errorf("%q is no valid command line: %v", line[0], err)
		}
	}
	if len(lines) < 40 {
		t.Errorf("only %d command lines were found", len(lines))
	}
}

func TestThePluginInTheManualIsTheExample(t *testing.T) {
	listings := regexp.MustCompile("(?s)<!-- (\\S+) -->\n```go\n(.*?)```").FindAllStringSubmatch(read(t, top+"docs/first-plugin.md"), -1)
	for _, listing := range listings {
		if diff := cmp.Diff(read(t, top+listing[1]), listing[2]); diff != "" {
			t.Errorf("the page differs from %s:\n%s", listing[1], diff)
		}
	}
	if len(listings) != 2 {
		t.Errorf("%d listings were found", len(listings))
	}
}
