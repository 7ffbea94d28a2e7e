package plugins

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// awkward would end a string, a comment or a line, or be expanded, if it were not kept as text.
const awkward = "a \"b\" 'c' `d` ${e} $1 \\ */ \u2028 é\nexport const COMMAND = [];"

func TestACommandIsReadBack(t *testing.T) {
	want := []string{"~/" + awkward, "--host", "kilo", "--wake"}
	for _, name := range []string{"opencode", "pi"} {
		source := Source(name, want)
		resaved := "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")
		for _, text := range []string{source, resaved} {
			if got, ours := Command(text); !ours || !slices.Equal(got, want) {
				t.Errorf("%s: got %q, %v", name, got, ours)
			}
		}
		beginning, _, _ := strings.Cut(source, "--host")
		if got, ours := Command(beginning); !ours || got != nil {
			t.Errorf("%s, cut short: got %q, %v", name, got, ours)
		}
	}
	for _, other := range []string{"", `const COMMAND = ["/bin/lineage-hook"];`, Source("zephyr", want)} {
		if _, ours := Command(other); ours {
			t.Errorf("%q is taken for ours", other)
		}
	}
}

var timeLimits = regexp.MustCompile(`(const (DEADLINE|ORDER|LOOKUP)_MS = )\d+`)

// TestInNode runs the tests in testdata. They play the hosts, and fake.cjs the forwarder.
func TestInNode(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("the plugins' tests need node")
	}
	fake, err := filepath.Abs("testdata/fake.cjs")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"opencode", "pi"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			source := Source(name, []string{node, fake, awkward})
			for variant, text := range map[string]string{
				"timed":   source,
				"patient": timeLimits.ReplaceAllString(source, "${1}600000"), // so that a busy machine fails no test
				"in-home": timeLimits.ReplaceAllString(Source(name, []string{"~/my node", fake}), "${1}600000"),
				"missing": Source(name, []string{filepath.Join(home, "missing")}),
			} {
				if err := os.WriteFile(filepath.Join(home, variant+".mjs"), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			// A timer or a watcher that kept node alive would run into this.
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			run := exec.CommandContext(ctx, node, "testdata/"+name+".mjs")
			run.Env = []string{"HOME=" + home, "USERPROFILE=" + home, "AWKWARD=" + awkward, "LINEAGE_HOST_PID=1"}
			if output, err := run.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		})
	}
}
