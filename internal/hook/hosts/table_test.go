package hosts

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/events"
)

var update = flag.Bool("update", false, "write the table of hosts in the docs")

func (h *Host) tableRow() string {
	var carriers, holds []string
	for _, e := range h.events {
		if e.context != nil {
			carriers = append(carriers, e.name)
		}
		// Pi's subagents end their turns as a root does.
		if e.heldStop != nil && e.kind == events.TurnEnd {
			holds = append(holds, "root")
		}
		if e.heldStop != nil && (e.kind != events.TurnEnd || h.Name == "pi") {
			holds = append(holds, "subagent")
		}
	}
	slices.Sort(holds)
	traced := "by its arguments"
	if h.mcpCaller != nil {
		traced = "by the request"
	} else if slices.ContainsFunc(h.events, func(e event) bool { return e.stamp != nil }) {
		traced = "by a stamp"
	}
	yes := map[bool]string{true: "yes", false: "no"}
	return fmt.Sprintf("| %s | `%s` | %s | %s | %s | %s | %s | %s |\n", h.Title, h.Name, cmp.Or(h.Tested, "no"), strings.Join(carriers, ", "),
		cmp.Or(strings.Join(holds, ", "), "no"), yes[h.Ringing != nil], traced, yes[h.inspect != nil])
}

func TestTheTableOfHostsIsTheDescriptors(t *testing.T) {
	const page = "../../../docs/hosts.md"
	table := "| Host | `--host` | Tested | A notice rides on | Holds the stop of | Wakes an idle root | An MCP call is traced | [Its exit is seen](tree.md#liveness) |\n" +
		"|---|---|---|---|---|---|---|---|\n"
	for _, h := range all {
		table += h.tableRow()
		if !slices.ContainsFunc(h.events, func(e event) bool { return e.denial != nil }) {
			t.Errorf("the page says that every host can deny an edit, and %s cannot", h.Title)
		}
	}
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	parts := regexp.MustCompile(`(?s)^(.*<!-- generated[^\n]*\n).*(<!-- end -->.*)$`).FindStringSubmatch(string(text))
	want := parts[1] + "\n" + table + "\n" + parts[2]
	if *update {
		err = os.WriteFile(page, []byte(want), 0o644)
	}
	if err != nil || !*update && want != string(text) {
		t.Errorf("the table is out of date (%v); run this test with -update:\n%s", err, table)
	}
}
