package setup

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// These are the forms with which the real hosts were run.
func TestEachHostsEntries(t *testing.T) {
	const server = `{"type":"stdio","command":"/opt/bin/lineage-node","args":["mcp"]}`
	const listedServer = `{"type":"local","command":["/opt/bin/lineage-node","mcp"]}`
	user := t.TempDir()
	all := hostsIn(t, user)
	for _, c := range []struct{ host, file, entry string }{
		{"cursor", ".cursor/hooks.json", `{"command":"/opt/bin/lineage-hook --host cursor","timeout":5}`},
		{"copilot", ".copilot/hooks/lineage-node.json",
			`{"type":"command","command":"/opt/bin/lineage-hook --host copilot --event Stop; exit 0","timeoutSec":5}`},
		{"copilot", ".copilot/mcp-config.json", server},
		{"qwen", ".qwen/settings.json", server},
		{"gemini", ".gemini/settings.json", `{"hooks":[{"type":"command","command":"/opt/bin/lineage-hook --host gemini","timeout":5000}]}`},
		{"opencode", ".config/opencode/opencode.json", listedServer},
		{"opencode", ".config/opencode/plugins/lineage-node.js", `["/opt/bin/lineage-hook","--host","opencode"]`},
		{"kilo", ".config/kilo/kilo.json", listedServer},
		{"kilo", ".config/kilo/plugins/lineage-node.js", `["/opt/bin/lineage-hook","--host","kilo"]`},
		{"pi", ".pi/agent/mcp.json", `"args":["mcp"],"exposure":"direct"}`},
		{"pi", ".pi/agent/extensions/lineage-node.js", `["/opt/bin/lineage-hook","--host","pi"]`},
	} {
		for _, setting := range named(all, c.host).Settings() {
			b := newBench(t, setting)
			change, err := b.Register(setting)
			nodetest.Check(t, err)
			_, err = change.Apply()
			nodetest.Check(t, err)
		}
		if text := readText(filepath.Join(user, c.file)); !strings.Contains(text, c.entry) {
			t.Errorf("%s lacks %s:\n%s", c.file, c.entry, text)
		}
	}
}

func TestVariablesMoveTheFolders(t *testing.T) {
	user := t.TempDir()
	for _, c := range []struct{ host, variable, value, want string }{
		{"copilot", "COPILOT_HOME", "/x", "/x/mcp-config.json"},
		{"qwen", "QWEN_HOME", "~/x", user + "/x/settings.json"},
		{"gemini", "GEMINI_CLI_HOME", "/x", "/x/.gemini/settings.json"},
		{"opencode", "XDG_CONFIG_HOME", "/x", "/x/opencode/opencode.json"},
		{"kilo", "XDG_CONFIG_HOME", "/x", "/x/kilo/kilo.json"},
		{"pi", "PI_CODING_AGENT_DIR", "/x", "/x/mcp.json"},
	} {
		hostsIn(t, user)
		t.Setenv(c.variable, c.value)
		all, err := Hosts()
		nodetest.Check(t, err)
		if got := named(all, c.host).serverFile; got != filepath.FromSlash(c.want) {
			t.Errorf("%s=%s gives %s, want %s", c.variable, c.value, got, c.want)
		}
	}
}

func TestTheServerGoesIntoTheFileThatIsThereAndStays(t *testing.T) {
	user := t.TempDir()
	plain, commented := filepath.Join(user, ".config", "opencode", "opencode.json"), filepath.Join(user, ".config", "opencode", "opencode.jsonc")
	nodetest.WriteFile(t, commented, "{} // mine")
	if got := hostIn(t, user, "opencode").serverFile; got != commented {
		t.Errorf("the server goes into %s", got)
	}
	nodetest.WriteFile(t, plain, `{"mcp": {"lineage": {}}}`)
	if got := hostIn(t, user, "opencode").serverFile; got != plain {
		t.Errorf("the server has moved to %s", got)
	}
}

func TestEveryHostKeepsTheConsentToWaking(t *testing.T) {
	yes, no := true, false
	for _, host := range hostsIn(t, t.TempDir()) {
		b := newBench(t, Setting{})
		for _, step := range []struct {
			wish     *bool
			action   Action
			consents bool
		}{{nil, Add, false}, {&yes, Update, true}, {nil, Keep, true}, {&no, Update, false}} {
			host.Wake = step.wish
			b.Setting = host.Settings()[0]
			b.do(b.Register, step.action)
			if host.Consents() != step.consents || !host.HasHooks() {
				t.Errorf("%s, at %+v:\n%s", host.Name, step, b.read())
			}
		}
	}
}

func TestOwnFilesGoWithoutABackup(t *testing.T) {
	for _, b := range benches(t) {
		if b.own {
			b.do(b.Register, Add)
			b = newBench(t, b.Setting)
			b.do(b.Unregister, Remove)
			if _, err := os.Stat(b.Path); err == nil {
				t.Errorf("%s is left with %q", b.Path, b.read())
			}
		}
	}
}

func TestAPluginOfAnotherIsLeftAndOneOfOursRenewed(t *testing.T) {
	host := hostIn(t, t.TempDir(), "pi")
	b := newBench(t, host.Settings()[0])
	b.write("// Runs /opt/bin/lineage-hook my own way.\n")
	b.do(b.Unregister, Keep)

	b.write("")
	b.do(b.Register, Add)
	current := b.read()
	b.write(byteOrderMark + strings.ReplaceAll(current, "\n", "\r\n")) // as git checks it out on Windows
	b.do(b.Register, Keep)
	b.write(current + "// of another release\n")
	got := []string{host.WhatIsOutdated(b.Setting, installed), host.WhatIsOutdated(b.Setting, moved)}
	if want := []string{"is not the plugin of this release, so run setup again", "names a program other than this one"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	b.do(b.Register, Update)
	b.wantText(current)
}

func TestOnWindowsCommandsAreWrittenForTheHostsShell(t *testing.T) {
	was := onWindows
	onWindows = true
	t.Cleanup(func() { onWindows = was })
	all := hostsIn(t, t.TempDir())
	for name, want := range map[string]string{
		"claude":  `"'/it'\\''s here/lineage-hook.exe' --host claude"`,
		"gemini":  `"& '/it''s here/lineage-hook.exe' --host gemini"`,
		"qwen":    `"& '/it''s here/lineage-hook.exe' --host qwen","shell":"powershell"`,
		"copilot": `"& '/it''s here/lineage-hook.exe' --host copilot --event Stop; exit 0"`,
	} {
		b := newBench(t, named(all, name).Settings()[0])
		b.Programs.Hook = "/it's here/lineage-hook.exe"
		b.do(b.Register, Add)
		b.do(b.Register, Keep)
		if !strings.Contains(b.read(), want) {
			t.Errorf("%s lacks %s:\n%s", b.Path, want, b.read())
		}
		b.do(b.Unregister, Remove)
	}
}
