package setup

import (
	"maps"
	"strings"
	"testing"
)

// allowing is a bench for the file that holds a host's rule.
type allowing struct {
	*bench
	host Host
}

func allowingOn(t *testing.T, host Host) allowing {
	settings := host.Settings()
	if settings[0].rule == nil {
		settings = settings[1:]
	}
	return allowing{newBench(t, settings[0]), host}
}

// run does a setup with --allow-tools, with --allow-tools=false or, given nothing, with neither.
func (a allowing) run(action Action, allowed bool, wish ...bool) {
	a.t.Helper()
	a.allow = nil
	if len(wish) > 0 {
		a.allow = &wish[0]
	}
	a.do(a.Register, action)
	a.allow = nil
	if a.host.AllowsTools() != allowed {
		a.t.Errorf("after %v, %s holds\n%s", wish, a.Path, a.read())
	}
}

func TestThePermissionIsKeptWithdrawnAndUndone(t *testing.T) {
	for _, host := range hostsIn(t, t.TempDir()) {
		if host.Setup.Permission.Key == "" {
			continue
		}
		a := allowingOn(t, host)
		samples := maps.Clone(a.samples())
		if !host.Setup.Server.TOML {
			samples["empty lists"] = `{"permissions": {"allow": [], "deny": []}, "permission": { }}`
			samples["other rules"] = "{\n  \"permissions\": {\"allow\": [\n    \"Read\"\n  ]},\n  \"permission\": {\"*\": \"ask\"}\n}\n"
		}
		for _, original := range samples {
			a.write(original)
			a.run(Add, true, true)
			a.run(Keep, true)
			a.run(Keep, true, true)
			a.do(a.Unregister, Remove)
			a.wantText(original)

			a.run(Add, false)
			a.run(Update, true, true)
			a.run(Update, false, false)
			a.run(Keep, false)
			a.do(a.Unregister, Remove)
			a.wantText(original)
		}
	}
}

func TestUndoLeavesARuleOfTheUsersOwn(t *testing.T) {
	a := allowingOn(t, hostIn(t, t.TempDir(), "claude"))
	const original = `{"permissions": {"allow": ["mcp__lineage"]}}`
	a.write(original)
	a.do(a.Unregister, Keep)
	a.run(Add, true, true)
	a.do(a.Unregister, Remove)
	a.wantText(original)

	// One that has been taken out since does not come back with the backup.
	a.run(Add, true)
	a.write(strings.Replace(a.read(), `"mcp__lineage"`, "", 1))
	a.do(a.Unregister, Remove)
	a.wantText(`{"permissions": {"allow": []}}`)
}

func TestUndoTakesOurRuleFromAFileThatHasChanged(t *testing.T) {
	a := allowingOn(t, hostIn(t, t.TempDir(), "claude"))
	a.write(`{"permissions": {"allow": ["Read"]}}`)
	a.run(Add, true, true)
	a.write(strings.Replace(a.read(), `"mcp__lineage"`, `"mcp__lineage","Edit"`, 1))
	a.do(a.Unregister, Remove)
	a.wantText(`{"permissions": {"allow": ["Read","Edit"]}}`)
}

func TestARuleToTheContraryIsNotOverruled(t *testing.T) {
	for name, text := range map[string]string{
		"kilo":  "{\"permission\": {\n\"lineage_*\": \"deny\"}}",
		"codex": "[mcp_servers.lineage]\ndefault_tools_approval_mode = \"prompt\"\ncommand = \"lineage-node\"\n",
	} {
		a, yes := allowingOn(t, hostIn(t, t.TempDir(), name)), true
		a.write(text)
		a.allow = &yes
		if change, err := a.Register(a.Setting); err == nil || !strings.Contains(err.Error(), "line 2: this rule of yours") || change.Diff() != "" {
			t.Errorf("%s gave %v, and this edit: %s", name, err, change.Diff())
		}
	}
}
