package setup

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/nodetest"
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

// The rule of --allow-tools is refused, or else it is put in once and can be taken out.
func FuzzPermissionRule(f *testing.F) {
	f.Add(`{"permissions": {"allow": ["Bash",], /* mine */ "deny": []}, "permission": {"bash": "ask"}}`)
	f.Add(`{"permissions": {"allow": {"a": "mcp__lineage"}}}`)
	f.Add("[mcp_servers]\r\nlineage.command = \"/bin/lineage-node\" # mine\r\n")
	f.Add("")
	folder := filepath.Join(f.TempDir(), "bin")
	programs := Programs{Node: filepath.Join(folder, "lineage-node"), Hook: filepath.Join(folder, "lineage-hook")}
	var settings []Setting
	for _, host := range hostsIn(f, folder) {
		settings = append(settings, slices.DeleteFunc(host.Settings(), func(s Setting) bool { return s.rule == nil })...)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range settings {
			registered, err := content{text, true}.edit(s.add, programs)
			if err != nil {
				continue
			}
			if registered.holds(s.rule) { // the user's own
				if _, err := registered.edit(s.rule.remove, programs); err != nil {
					t.Fatalf("%s: %q: %v", s.Path, registered.text, err)
				}
				continue
			}
			allowed, err := registered.edit(s.rule.add, programs)
			if err != nil {
				continue
			}
			if again, err := allowed.edit(s.rule.add, programs); err != nil || again != allowed || !allowed.holds(s.rule) {
				t.Fatalf("%s: once %q, twice %q: %v", s.Path, allowed.text, again.text, err)
			}
			if removed, err := allowed.edit(s.rule.remove, programs); err != nil || removed.holds(s.rule) {
				t.Fatalf("%s: %q is left: %v", s.Path, removed.text, err)
			}
		}
	})
}

// Setup warns of a comment or a trailing comma exactly where a strict reader would fail.
func FuzzStrictJSON(f *testing.F) {
	for _, text := range []string{`{"a": "//", "b": ["/*,]"]}`, `{"a": [1,]}`, "{} // mine", `{"a": 1 /**/,}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		j := parseJSON(text)
		if j.err != nil {
			return
		}
		comment, comma := j.firstComment(), j.firstTrailingComma()
		if isStrict := comment < 0 && comma < 0; isStrict != json.Valid([]byte(j.text)) {
			t.Fatalf("%q has a comment at %d and a comma at %d", j.text, comment, comma)
		}
	})
}

// Setup knows its own command again, wherever the program lies.
func FuzzQuotedProgram(f *testing.F) {
	for _, program := range []string{"/bin/lineage-hook", "~/it's here/lineage-hook", `/a '\'' b''`, "& 'x'"} {
		f.Add(program)
	}
	f.Fuzz(func(t *testing.T, program string) {
		for _, s := range []shell{posix, powerShell} {
			word := s.quote(program)
			if read, ok := s.unquote(word); !ok || filepath.ToSlash(read) != filepath.ToSlash(program) {
				t.Fatalf("%q is written as %s, and read as %q", program, word, read)
			}
		}
	})
}

// Any settings can be searched for obstacles, and each that is found says what to do.
func FuzzObstacles(f *testing.F) {
	f.Add(`{"hooks": {"Stop": [{"hooks": {"type": "command", "command": "say"}}]}}`)
	f.Add(`{"hooks": {"Stop": {"a": {"hooks": [{}]}}}, "other": 1,} // mine`)
	f.Add(`{"disableAllHooks": true, "disabledMcpjsonServers": ["*", "[", 1]}`)
	f.Add("[features]\nhooks = false\n[hooks.state.\"a:b:0:0\"]\ntrusted_hash = 1")
	all := hostsIn(f, f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		for _, host := range all {
			nodetest.WriteFile(t, host.hooksFile, text)
			nodetest.WriteFile(t, host.serverFile, text)
			for _, obstacle := range host.Obstacles() {
				if obstacle.Problem == "" || obstacle.Remedy == "" {
					t.Fatalf("%s has the obstacle %+v", host.Name, obstacle)
				}
			}
		}
	})
}
