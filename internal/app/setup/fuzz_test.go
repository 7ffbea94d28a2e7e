package setup

import (
	"path/filepath"
	"strings"
	"testing"
)

// A settings file is refused, or else registering is idempotent and can be taken back.
func FuzzSettings(f *testing.F) {
	f.Add("{\n  // mine\n  \"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"say\"}]},]},\r\n  \"mcpServers\": {\"a\": {}}\n}")
	f.Add("model = \"m\"\n\n[mcp_servers.a] # mine\ncommand = '''\nx'''")
	f.Add("\ufeff")
	folder := filepath.Join(f.TempDir(), "fuzzed-bin")
	programs := Programs{Node: filepath.Join(folder, "lineage-node"), Hook: filepath.Join(folder, "lineage-hook")}
	var settings []Setting
	for _, host := range hostsIn(f, folder) {
		settings = append(settings, host.Settings()...)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range settings {
			added, err := content{text, true}.edit(s.add, programs)
			if err != nil {
				continue
			}
			if again, err := added.edit(s.add, programs); err != nil || again != added || !strings.Contains(added.text, "fuzzed-bin") {
				t.Fatalf("%s: once %q, twice %q: %v", s.Path, added.text, again.text, err)
			}
			if removed, err := added.edit(s.remove, programs); err != nil || strings.Contains(removed.text, "fuzzed-bin") {
				t.Fatalf("%s: %q is left: %v", s.Path, removed.text, err)
			}
		}
	})
}
