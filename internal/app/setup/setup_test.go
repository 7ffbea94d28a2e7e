package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

var (
	installed = Programs{Node: "/opt/bin/lineage-node", Hook: "/opt/bin/lineage-hook"}
	moved     = Programs{Node: `/it's "new"\here/lineage-node`, Hook: `/it's "new"\here/lineage-hook`}
)

var jsonFiles = map[string]string{
	"empty":            "",
	"blank":            " \n",
	"only a comment":   "// nothing yet",
	"empty object":     "{ }",
	"one line":         `{"model":"opus","hooks":{"Stop":[{"hooks":[{"type":"command","command":"say done"}]}]}}`,
	"empty containers": "{\n  \"hooks\": {\"Stop\": [], \"stop\": [ ]},\n  \"mcpServers\": {\n  }\n}\n",
	"comments":         "// top\n{\n    /* why */ \"z\": 1.50, // one\n    \"a\": \"\\u00e9\" // last\n}\n// end",
	"trailing commas":  "{\n\t\"hooks\": {\n\t\t\"stop\": [\n\t\t\t{\"command\": \"x\"}, // mine\n\t\t],\n\t},\n}\n",
	"windows":          "\ufeff{\r\n  \"mcpServers\": {\r\n    \"other\": {\"command\": \"C:\\\\x\"} // kept\r\n  }\r\n}\r\n",
	"repeated key":     `{"hooks": {"a": []}, "hooks": {"b": []}}`,
	"own wrapper":      `{"hooks":{"Stop":[{"hooks":[{"command":"nice /opt/bin/lineage-hook --host claude"}]}]}}`,
}

var tomlFiles = map[string]string{
	"empty":          "",
	"no line break":  "model = \"x\" # mine",
	"blank at end":   "# top\n[mcp_servers.other]\ncommand = \"x\"\n\n",
	"dotted":         "mcp_servers.other.command = \"x\"\n",
	"windows":        "\ufeffmodel = \"x\"\r\n\r\n[tui]\r\nbell = true\r\n",
	"table in prose": "notes = \"\"\"\n[mcp_servers.lineage]\ncommand = \"/a/lineage-node\"\n\"\"\"\n",
}

// hostsIn gives the hosts of a user who has this home, and has set no host's variable.
func hostsIn(t testing.TB, user string) []Host {
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	for _, h := range hosts.All() {
		for _, name := range append([]string{h.Setup.FolderVariable}, h.Setup.Switches.Variables...) {
			if name != "" {
				t.Setenv(name, "")
			}
		}
	}
	all, err := Hosts()
	nodetest.Check(t, err)
	return all
}

func hostIn(t testing.TB, user, name string) Host { return named(hostsIn(t, user), name) }

func named(all []Host, name string) Host {
	return all[slices.IndexFunc(all, func(h Host) bool { return h.Name == name })]
}

// bench is one settings file in a scratch project.
type bench struct {
	Installer
	Setting
	t *testing.T
}

func newBench(t *testing.T, s Setting) *bench {
	return &bench{Installer{installed, home.Home(t.TempDir())}, s, t}
}

// benches has one for each file of each host.
func benches(t *testing.T) (all []*bench) {
	for _, host := range hostsIn(t, t.TempDir()) {
		for _, setting := range host.In(t.TempDir()).Settings() {
			all = append(all, newBench(t, setting))
		}
	}
	return all
}

func benchFor(t *testing.T, name string) *bench {
	all := benches(t)
	return all[slices.IndexFunc(all, func(b *bench) bool { return strings.HasSuffix(b.Path, name) })]
}

func (b *bench) samples() map[string]string {
	switch filepath.Ext(b.Path) {
	case ".toml":
		return tomlFiles
	case ".js":
		return map[string]string{"empty": ""}
	}
	return jsonFiles
}

func (b *bench) write(text string) { nodetest.WriteFile(b.t, b.Path, text) }

func (b *bench) read() string {
	data, err := os.ReadFile(b.Path)
	nodetest.Check(b.t, err)
	return string(data)
}

func (b *bench) do(plan func(Setting) (Change, error), want Action) {
	b.t.Helper()
	change, err := plan(b.Setting)
	nodetest.Check(b.t, err)
	if change.Action != want {
		b.t.Fatalf("%s is %s, want %s:\n%s", b.Path, change.Action, want, change.Diff())
	}
	_, err = change.Apply()
	nodetest.Check(b.t, err)
}

func (b *bench) wantText(want string) {
	b.t.Helper()
	if got := b.read(); got != want {
		b.t.Errorf("%s holds\n%q, want\n%q", b.Path, got, want)
	}
}

// within reports whether text still has all of original's bytes, in order.
func within(original, text string) bool {
	for i := range len(original) {
		var found bool
		if _, text, found = strings.Cut(text, original[i:i+1]); !found {
			return false
		}
	}
	return true
}

func TestSetupOnlyAddsAndUndoRestores(t *testing.T) {
	for _, b := range benches(t) {
		for name, original := range b.samples() {
			b.write(original)
			b.Programs = installed
			b.do(b.Unregister, Keep)
			b.do(b.Register, Add)
			text := b.read()
			if !within(original, text) || !strings.Contains(text, "/opt/bin/lineage-") {
				t.Errorf("%s, %s: setup made\n%s", b.Path, name, text)
			}
			if name == "windows" && (strings.Count(text, "\n") != strings.Count(text, "\r\n") || !strings.HasPrefix(text, byteOrderMark)) {
				t.Errorf("%s lost its line ends or its mark: %q", b.Path, text)
			}
			if json.Valid([]byte(original)) && !json.Valid([]byte(text)) {
				t.Errorf("%s, %s: is no longer strict JSON:\n%s", b.Path, name, text)
			}
			b.do(b.Register, Keep)
			b.Programs = moved
			b.do(b.Register, Update)
			b.do(b.Register, Keep)
			if got := strings.Count(b.read(), "lineage-"); got != strings.Count(text, "lineage-") {
				t.Errorf("%s, %s: moving the programs made\n%s", b.Path, name, b.read())
			}
			b.do(b.Unregister, Remove)
			b.wantText(original)
		}
	}
}

func TestUndoKeepsLaterEdits(t *testing.T) {
	for _, b := range benches(t) {
		edit := strings.NewReplacer("mine", "still mine", "last", "changed", "kept", "changed", "bell", "flash")
		for name, original := range b.samples() {
			// A "version" stays in a file that has changed: other hooks may now rely on it.
			if list, _ := b.entries.(hookList); edit.Replace(original) == original || list.Host != nil && list.Setup.Hooks.Versioned {
				continue
			}
			t.Log(name)
			b.write(original)
			b.do(b.Register, Add)
			b.write(edit.Replace(b.read()))
			b.do(b.Unregister, Remove)
			b.wantText(edit.Replace(original))
		}
	}
}

func TestUndoKeepsHooksAddedBesideOurs(t *testing.T) {
	b := benchFor(t, "settings.local.json")
	const ours = `{"type":"command","command":"/old/lineage-hook --host claude"}`
	b.write(`{"hooks":{"Stop":[{"hooks":[` + ours + `,{"command":"a"}]},{"hooks":[{"command":"b"}]}],"Gone":[{"hooks":[` + ours + `]}],` +
		"\"Setup\":[ // why\n{\"hooks\":[" + ours + "]}]}}")
	b.do(b.Unregister, Remove)
	b.wantText(`{"hooks":{"Stop":[{"hooks":[{"command":"a"}]},{"hooks":[{"command":"b"}]}],` + "\"Setup\":[ // why\n]}}")
}

func TestUndoTakesCodexsTablesBelowOurs(t *testing.T) {
	b := benchFor(t, "config.toml")
	b.write("model = \"x\"\n")
	b.do(b.Register, Add)
	const trust = "\n# Codex's own\n[hooks.state.a]\ntrusted_hash = \"b\"\n"
	b.write(b.read() + "disabled_tools = [\n  \"wait\",\n]\n\n[mcp_servers.lineage.tools.publish]\napproval_mode = \"approve\"\n" + trust)
	b.do(b.Unregister, Remove)
	b.wantText("model = \"x\"\n" + trust)
}

func TestMissingFilesAndFoldersGoAgain(t *testing.T) {
	for _, b := range benches(t) {
		_, missing := os.Stat(filepath.Dir(b.Path))
		b.do(b.Register, Add)
		b.do(b.Unregister, Remove)
		if _, err := os.Stat(b.Path); err == nil {
			t.Errorf("%s is still there", b.Path)
		}
		if _, err := os.Stat(filepath.Dir(b.Path)); (err == nil) != (missing == nil) {
			t.Errorf("the folder of %s: %v, and before setup: %v", b.Path, err, missing)
		}
	}
}

func TestLinksAndModesAreKept(t *testing.T) {
	b := benchFor(t, ".mcp.json")
	target := filepath.Join(filepath.Dir(b.Path), "dotfiles", "mcp.json")
	nodetest.Check(t, os.Symlink(filepath.Join("dotfiles", "mcp.json"), b.Path))
	b.do(b.Register, Add) // through a link that leads nowhere yet
	nodetest.Check(t, os.Chmod(target, 0o664))
	b.Programs = moved
	b.do(b.Register, Update)
	if info, err := os.Lstat(target); err != nil || info.Mode() != 0o664 {
		t.Errorf("the target is %v, %v", info, err)
	}
	b.do(b.Unregister, Remove)
	if _, err := os.Readlink(b.Path); err != nil {
		t.Errorf("the link has gone: %v", err)
	}
}

func TestRefusalsNameFileAndLine(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"settings.local.json", "{\n  \"a\": 1\n  \"b\": 2\n}", "line 3"},
		{"settings.local.json", "\n[]", "line 2: this value must be an object"},
		{"settings.local.json", "{\"hooks\": {\n\"Stop\": {}}}", "line 2: this value must be a list"},
		{"settings.local.json", "\xff\xfe{\x00}\x00", "UTF-16"},
		{".mcp.json", "{\n\"mcpServers\": null}", "line 2"},
		{".mcp.json", "{\"mcpServers\": {\n\"lineage\": {\"command\": \"dbt\"}}}", "line 2: another MCP server"},
		{"opencode.json", "{\"mcp\": {\n\"lineage\": {\"command\": [\"dbt\"]}}}", "line 2: another MCP server"},
		{"lineage-node.js", "export const mine = 1", "setup did not write this file"},
		{"config.toml", "a = 1\nb = \n", "line 2"},
		{"config.toml", "a = 1\na = 2\n", "line 2"},
		{"config.toml", "a = 1\nmcp_servers = { b = { command = \"c\" } }\n", "line 2"},
		{"config.toml", "[mcp_servers.lineage]\ncommand = \"dbt\"\n", "line 2: another MCP server"},
	} {
		b := benchFor(t, c.file)
		b.write(c.text)
		if _, err := b.Register(b.Setting); err == nil || !strings.Contains(err.Error(), b.Path+": ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %q", c.text, err, c.want)
		}
	}
}

func TestReadOnlyAndBusyFilesAreLeft(t *testing.T) {
	b := benchFor(t, ".mcp.json")
	b.write("{}")
	change, err := b.Register(b.Setting)
	nodetest.Check(t, err)
	b.write(`{"host": "wrote this"}`)
	if _, err := change.Apply(); err == nil {
		t.Error("a file that had changed was replaced")
	}
	b.wantText(`{"host": "wrote this"}`)

	nodetest.Check(t, os.Chmod(b.Path, 0o444))
	if change, err := b.Register(b.Setting); err == nil || !strings.Contains(err.Error(), "read-only") || change.Diff() == "" {
		t.Errorf("a read-only file gave %v, and this edit: %s", err, change.Diff())
	}
}

func TestNoFileIsDamaged(t *testing.T) {
	// Every prefix of a sample is a file that someone is in the middle of editing.
	for _, name := range []string{".codex/hooks.json", ".codex/config.toml", ".cursor/hooks.json", ".gemini/settings.json", "opencode.json"} {
		b := benchFor(t, filepath.FromSlash(name))
		for _, sample := range b.samples() {
			for end := range len(sample) + 1 {
				added, err := content{sample[:end], true}.edit(b.add, installed)
				if err != nil {
					continue
				}
				again, err := added.edit(b.add, installed)
				removed, removeErr := added.edit(b.remove, installed)
				if err != nil || again != added || removeErr != nil || removed == added || !within(sample[:end], added.text) {
					t.Fatalf("%q became %q, then %q: %v, %v", sample[:end], added.text, removed.text, err, removeErr)
				}
			}
		}
	}
}
