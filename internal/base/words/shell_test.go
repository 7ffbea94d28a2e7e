//go:build unix

package words_test

import (
	"os/exec"
	"testing"

	"github.com/lineage-node/lineage-node/internal/base/words"
)

func TestAShellReadsAQuotedWordAsItsText(t *testing.T) {
	texts := []string{"", "plain/id-1.x", "-n", "it's", `'\''`, "$(echo no) `echo no`", "a\nb", "~", "{a,b}", "注文"}
	for c := byte(1); c < 128; c++ {
		texts = append(texts, "a"+string(c)+"b")
	}
	script, want := `printf '<%s>'`, ""
	for _, text := range texts {
		script += " " + words.ForShell(text)
		want += "<" + text + ">"
	}
	if got, err := exec.Command("sh", "-c", script).Output(); err != nil || string(got) != want {
		t.Errorf("sh read %q (%v), want %q", got, err, want)
	}
}
