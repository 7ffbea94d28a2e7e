package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/words"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// The colours of a terminal.
const (
	red    = "31"
	green  = "32"
	yellow = "33"
	grey   = "90"
)

// paint colours text for a terminal, unless the user has asked for none.
func (a *app) paint(colour, text string) string {
	if !isTerminal(a.stdout) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// safeLines keeps the line breaks of a text, and escapes all else that a terminal would act on.
func safeLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = api.OneLine(strings.ReplaceAll(line, "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// table aligns the rows that fill adds. Cells may hold foreign text.
func (a *app) table(fill func(row func(cells ...string))) {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fill(func(cells ...string) {
		for i := range cells {
			cells[i] = api.OneLine(cells[i])
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	})
	_ = out.Flush() // into memory
	for line := range strings.Lines(text.String()) {
		a.printf("%s\n", strings.TrimRight(line, " \n"))
	}
}

// progress shows how far long work has come, on a terminal only.
type progress struct {
	out         io.Writer
	doing, noun string
	total       uint64
	calls       int
	next        time.Time
	shown       bool
}

func (a *app) progress(doing, noun string, total uint64) *progress {
	p := &progress{doing: doing, noun: noun, total: total, next: time.Now().Add(300 * time.Millisecond)}
	if isTerminal(a.stderr) {
		p.out = a.stderr
	}
	return p
}

func (p *progress) at(done uint64) {
	if p.calls++; p.out == nil || p.calls%64 != 0 || time.Now().Before(p.next) {
		return
	}
	p.next, p.shown = time.Now().Add(100*time.Millisecond), true
	fmt.Fprintf(p.out, "\r\x1b[K%s: %s", p.doing, words.Count(done, p.noun))
	if done <= p.total {
		fmt.Fprintf(p.out, " of %s (%d%%)", words.Number(p.total), 100*done/p.total)
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

func indented(text string) string { return "   " + strings.ReplaceAll(text, "\n", "\n   ") }
