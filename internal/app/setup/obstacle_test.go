package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// texts are files by their path in the user's home, which HOME in a text stands for.
type texts = map[string]string

// remediesIn lists what a user is told who has these files, and works in shop/src.
func remediesIn(t *testing.T, name string, inProject bool, given texts) string {
	user := t.TempDir()
	for path, text := range given {
		nodetest.WriteFile(t, filepath.Join(user, path), strings.ReplaceAll(text, "HOME", filepath.ToSlash(user)))
	}
	nodetest.Check(t, os.MkdirAll(filepath.Join(user, "shop", "src"), 0o700))
	t.Chdir(filepath.Join(user, "shop", "src"))
	host := hostIn(t, user, name)
	if inProject {
		host = host.In(filepath.Join(user, "shop"))
	}
	return filepath.ToSlash(strings.Join(host.Needs(false), "\n"))
}

func TestObstacles(t *testing.T) {
	const claude, codexHooks, codex = ".claude/settings.json", ".codex/hooks.json", ".codex/config.toml"
	const gemini, qwen = ".gemini/settings.json", ".qwen/settings.json"
	const off, on = `{"disableAllHooks": true}`, `{"disableAllHooks": false}`
	const stop = `{"hooks": {"SubagentStop": [{"hooks": []}, {"hooks": [{"type": "command", "command": "~/lineage-hook --host codex"}]}]}}`
	const trust = "[hooks.state.\"HOME/.codex/hooks.json:subagent_stop:%d:0\"]\ntrusted_hash = \"sha256:1\"\n"
	for _, c := range []struct {
		host   string
		files  texts
		remedy string
	}{
		{"claude", texts{claude: "\ufeff" + on}, ""},
		{"claude", texts{claude: off}, `remove "disableAllHooks"`},
		{"claude", texts{claude: on, "shop/" + claude: off}, "shop/.claude/settings.json"},
		{"claude", texts{claude: off, "shop/.claude/settings.local.json": on}, ""},
		{"claude", texts{"shop/" + claude: off, "shop/src/.git": "gitdir: elsewhere"}, ""},
		{"claude", texts{claude: "{\n// why\n}"}, "comment at line 2"},
		{"claude", texts{claude: `{"url": "http://a/*b*/"}`}, ""},
		{"codex", texts{codexHooks: "\ufeff{}"}, "byte order mark"},
		{"codex", texts{codexHooks: "{\n\n\"hooks\": {},}"}, "trailing comma at line 3"},
		{"codex", texts{codexHooks: "{\"description\": \"\",\n\"version\": 1}"}, `key "version" at line 2`},
		{"codex", texts{codexHooks: `{"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}}`}, `hook of type "http"`},
		{"codex", texts{codex: "[features]\nhooks = false"}, `remove "features.hooks"`},
		{"codex", texts{"shop/" + codex: "features.codex_hooks = false"}, `remove "features.codex_hooks"`},
		{"codex", texts{codex: "[features]\ncodex_hooks = false\nhooks = true"}, ""},
		{"codex", texts{codex: "[mcp_servers.lineage]\nenabled = false"}, "mcp_servers.lineage.enabled"},
		{"codex", texts{codexHooks: stop}, "/hooks"},
		{"codex", texts{codexHooks: stop, codex: fmt.Sprintf(trust, 0)}, "/hooks"},
		{"codex", texts{codexHooks: stop, codex: fmt.Sprintf(trust, 1) + "enabled = false\n"}, "/hooks"},
		{"codex", texts{codexHooks: stop, codex: fmt.Sprintf(trust, 1)}, ""},
		{"copilot", texts{".copilot/settings.json": off}, ""},
		{"copilot", texts{"shop/.github/copilot/settings.json": "// mine\n" + off}, "disableAllHooks"},
		{"copilot", texts{".copilot/settings.json": `{"disabledMcpServers": ["lineage"]}`}, "take lineage out"},
		{"copilot", texts{".copilot/hooks/lineage-node.json": "{} // mine"}, "comment at line 1"},
		{"qwen", texts{qwen: off}, "disableAllHooks"},
		{"qwen", texts{qwen: `{"mcp": {"allowed": ["line*"], "excluded": ["other"]}} // mine`}, ""},
		{"qwen", texts{qwen: `{"mcp": {"allowed": ["other"]}}`}, `add "lineage" to "mcp.allowed"`},
		{"qwen", texts{".qwen/trustedFolders.json": `{"HOME/shop": "DO_NOT_TRUST"}`}, ""},
		{"gemini", texts{gemini: `{"hooksConfig": {"enabled": false}}`}, "hooksConfig.enabled"},
		{"gemini", texts{gemini: `{"hooksConfig": {"disabled": ["~/lineage-hook --host gemini"]}}`}, "hooksConfig.disabled"},
		{"gemini", texts{gemini: `{"a": [1,]}`}, "trailing comma"},
		{"gemini", texts{".gemini/trustedFolders.json": `{"HOME": "TRUST_FOLDER", "HOME/shop": "DO_NOT_TRUST"}`}, "/permissions"},
		{"gemini", texts{".gemini/trustedFolders.json": `{"HOME": "DO_NOT_TRUST", "HOME/shop": "TRUST_FOLDER"}`}, ""},
		{"opencode", texts{"shop/opencode.jsonc": `{"mcp": {"lineage": {"enabled": false,}}}`}, "mcp.lineage.enabled"},
		{"pi", texts{".pi/agent/mcp.json": "{\n/* mine */}"}, "comment at line 2"},
	} {
		if got := remediesIn(t, c.host, false, c.files); !strings.Contains(got, c.remedy) || (got == "") != (c.remedy == "") {
			t.Errorf("%s with %q needs %q, want %q", c.host, c.files, got, c.remedy)
		}
	}
}

func TestAProjectMustBeTrusted(t *testing.T) {
	const refused, folderTrust = `{"HOME/shop": "DO_NOT_TRUST"}`, `{"security": {"folderTrust": {"enabled": %t}}}`
	for _, c := range []struct {
		host    string
		files   texts
		trusted bool
	}{
		{"copilot", nil, false},
		{"copilot", texts{".copilot/config.json": "// its own\n" + `{"trustedFolders": ["HOME"]}`}, true},
		{"copilot", texts{".copilot/config.json": `{"trustedFolders": ["HOME/shop/src"]}`}, false},
		{"pi", nil, false},
		{"pi", texts{".pi/agent/settings.json": `{"defaultProjectTrust": "always"}`}, true},
		{"pi", texts{".pi/agent/trust.json": `{"HOME/shop": true}`}, true},
		{"pi", texts{".pi/agent/trust.json": `{"HOME": true, "HOME/shop": false}`}, false},
		{"qwen", nil, true},
		{"qwen", texts{".qwen/trustedFolders.json": refused}, true},
		{"qwen", texts{".qwen/trustedFolders.json": refused, ".qwen/settings.json": fmt.Sprintf(folderTrust, true)}, false},
		{"gemini", texts{".gemini/trustedFolders.json": refused}, false},
		{"gemini", texts{".gemini/trustedFolders.json": refused, ".gemini/settings.json": fmt.Sprintf(folderTrust, false)}, true},
	} {
		if got := remediesIn(t, c.host, true, c.files); strings.Contains(got, "trust") == c.trusted {
			t.Errorf("%s with %q needs %q", c.host, c.files, got)
		}
	}
}

func TestAVariableSwitchesHooksOff(t *testing.T) {
	host := hostIn(t, t.TempDir(), "opencode")
	t.Chdir(t.TempDir())
	for value, want := range map[string]int{"1": 1, "TRUE": 1, "0": 0} {
		t.Setenv("OPENCODE_PURE", value)
		if got := host.Obstacles(); len(got) != want {
			t.Errorf("%q gives %v", value, got)
		}
	}
}
