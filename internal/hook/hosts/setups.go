package hosts

// strictJSON is the syntax of a host that reads plain JSON alone.
var strictJSON = Syntax{NoComment: true, NoTrailingComma: true}

const (
	newSession   = "start a new session"
	trustProject = "start it in the project, and trust the folder when it asks"
)

var (
	claudeSetup = Setup{
		Folder: ".claude", FolderVariable: "CLAUDE_CONFIG_DIR", Commands: []string{"claude"},
		// A shell command, not "args": Cursor runs these hooks too, and knows only "command".
		Hooks: HookFile{
			User: "settings.json", Project: ".claude/settings.local.json", Timeout: 5,
			Grouped: true, AlwaysPOSIX: true, Syntax: strictJSON,
		},
		Server:     ServerFile{User: ".claude.json", InHome: true, Project: ".mcp.json", Syntax: strictJSON, Home: "${HOME}"},
		Permission: Permission{InHooks: true, Key: "permissions.allow", Value: `"mcp__` + ServerName + `"`, Listed: true},
		Switches: Switches{
			User: []string{"settings.json"}, Project: []string{".claude/settings.json", ".claude/settings.local.json"},
			InMainWorktree: ".claude/settings.local.json",
			Hooks:          []Switch{{Key: "disableAllHooks", Off: WhenTrue}},
			Server:         []Switch{{Key: "disabledMcpjsonServers", Off: WhenListed}},
			Variables:      []string{"CLAUDE_CODE_SIMPLE"},
		},
		Needs:        []string{newSession},
		ProjectNeeds: []string{"approve the project's lineage server when it asks"},
		Waking:       "idle sessions are woken, and a subagent or headless run is held once at its stop",
	}
	codexSetup = Setup{
		Folder: ".codex", FolderVariable: "CODEX_HOME", Commands: []string{"codex"},
		Hooks: HookFile{
			User: "hooks.json", Project: ".codex/hooks.json",
			Timeout: 3, // the most that SessionEnd and Interrupt are allowed
			Grouped: true, Syntax: Syntax{NoComment: true, NoTrailingComma: true, NoByteOrderMark: true},
			OnlyKeys: []string{"hooks", "description"}, OnlyTypes: []string{"command", "mcp_tool", "prompt", "agent"},
			FromMainWorktree: true, TrustFile: "config.toml", HowToTrust: codexTrust,
		},
		Server:     ServerFile{User: "config.toml", Project: ".codex/config.toml", TOML: true},
		Permission: Permission{Key: "mcp_servers." + ServerName + ".default_tools_approval_mode", Value: `"approve"`},
		Switches: Switches{
			User: []string{"config.toml"}, Project: []string{".codex/config.toml"},
			Hooks:  []Switch{{Key: "features.hooks", OldKey: "features.codex_hooks", Off: WhenFalse}},
			Server: []Switch{{Key: "mcp_servers." + ServerName + ".enabled", Off: WhenFalse}},
		},
		Needs:        []string{codexTrust},
		ProjectNeeds: []string{"trust the project when it asks, or it will not read .codex/"},
		Waking: "idle sessions are woken through codex queue, and a subagent or headless run is held once at its stop; " +
			"the hooks change, so Codex asks you to trust them again",
	}
	cursorSetup = Setup{
		Folder: ".cursor", Commands: []string{"cursor", "cursor-agent"},
		Hooks:  HookFile{User: "hooks.json", Project: ".cursor/hooks.json", Timeout: 5, Versioned: true, Untyped: true},
		Server: ServerFile{User: "mcp.json", Project: ".cursor/mcp.json", Home: "${userHome}"},
		// A list in its permissions.json would replace the one that the user keeps in the editor.
		Permission: Permission{Otherwise: "add " + ServerName + ":* to the MCP allowlist in its settings"},
		Needs:      []string{"switch on the lineage server in its MCP settings"},
		Waking:     "an agent is given one more turn when it stops; one that is already idle cannot be woken",
	}
	copilotSetup = Setup{
		Folder: ".copilot", FolderVariable: "COPILOT_HOME", Commands: []string{"copilot"},
		// It runs "command" in the system's shell, so no entry needs "bash" or "powershell".
		Hooks: HookFile{
			User: "hooks/lineage-node.json", Project: ".github/hooks/lineage-node.json", Own: true,
			Timeout: 5, TimeoutInSec: true, Versioned: true, NamesEvent: true, AlwaysSucceeds: true, Syntax: strictJSON,
		},
		// It passes over .github/mcp.json where there is an .mcp.json.
		Server:     ServerFile{User: "mcp-config.json", Project: ".mcp.json", Home: "${HOME}"},
		Permission: Permission{Otherwise: "start it with --allow-tool=" + ServerName + ", since no setting does that"},
		Switches: Switches{
			User:    []string{"config.json", "settings.json"},
			Project: []string{".github/copilot/settings.json", ".github/copilot/settings.local.json"},
			Hooks:   []Switch{{Key: "disableAllHooks", Off: WhenTrue, OnlyInProject: true}}, // whatever its help says
			Server:  []Switch{{Key: "disabledMcpServers", Off: WhenListed}},
		},
		Trust:  FolderTrust{File: "config.json", Key: "trustedFolders", Silent: true, HowTo: trustProject},
		Needs:  []string{newSession},
		Waking: "an agent is held once at its stop; one that is already idle cannot be woken",
	}
	qwenSetup = Setup{
		Folder: ".qwen", FolderVariable: "QWEN_HOME", Commands: []string{"qwen"},
		Hooks: HookFile{
			User: "settings.json", Project: ".qwen/settings.json", Timeout: 5,
			Grouped: true, WindowsShell: "powershell", Syntax: Syntax{NoTrailingComma: true},
		},
		Server:     ServerFile{User: "settings.json", Project: ".qwen/settings.json", Home: "${HOME}"},
		Permission: Permission{Key: "mcpServers." + ServerName + ".trust", Value: "true"},
		Switches: Switches{
			User: []string{"settings.json"}, Project: []string{".qwen/settings.json"},
			Hooks:     []Switch{{Key: "disableAllHooks", Off: WhenTrue}},
			Server:    []Switch{{Key: "mcp.excluded", Off: WhenListed}, {Key: "mcp.allowed", Off: WhenLeftOut}},
			Variables: []string{"QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"},
		},
		Trust: FolderTrust{
			File: "trustedFolders.json", Refusal: "DO_NOT_TRUST", HowTo: "start it in the project, and type /trust",
			Settings: "settings.json", OnlyIf: Condition{"security.folderTrust.enabled", "true"},
		},
		Needs:  []string{newSession},
		Waking: "idle sessions are woken, and a subagent or headless run is held once at its stop",
	}
	geminiSetup = Setup{
		Folder: ".gemini", FolderVariable: "GEMINI_CLI_HOME", BelowVariable: ".gemini", Commands: []string{"gemini"},
		Hooks: HookFile{
			User: "settings.json", Project: ".gemini/settings.json", Timeout: 5000,
			Grouped: true, Syntax: Syntax{NoTrailingComma: true, NoByteOrderMark: true},
		},
		Server:     ServerFile{User: "settings.json", Project: ".gemini/settings.json", Home: "${HOME}"},
		Permission: Permission{Key: "mcpServers." + ServerName + ".trust", Value: "true"},
		Switches: Switches{
			User: []string{"settings.json"}, Project: []string{".gemini/settings.json"},
			Hooks:  []Switch{{Key: "hooksConfig.enabled", Off: WhenFalse}, {Key: "hooksConfig.disabled", Off: WhenListed}},
			Server: []Switch{{Key: "mcp.excluded", Off: WhenListed}, {Key: "mcp.allowed", Off: WhenLeftOut}},
		},
		Trust: FolderTrust{
			File: "trustedFolders.json", Refusal: "DO_NOT_TRUST", StopsAll: true,
			HowTo:    "start it in this folder, and type /permissions trust",
			Settings: "settings.json", Unless: Condition{"security.folderTrust.enabled", "false"},
		},
		Needs:  []string{"start a new session, and trust the folder when it asks: elsewhere it runs no hooks"},
		Waking: "an agent is held once at its stop; one that is already idle cannot be woken",
	}
	opencodeSetup = setupLikeOpenCode("opencode", "OPENCODE_PURE")
	kiloSetup     = setupLikeOpenCode("kilo", "KILO_PURE")
	piSetup       = Setup{
		Folder: ".pi/agent", FolderVariable: "PI_CODING_AGENT_DIR", Commands: []string{"pi"},
		Hooks: HookFile{User: "extensions/lineage-node.js", Project: ".pi/extensions/lineage-node.js", Plugin: "pi", Own: true},
		Server: ServerFile{
			User: "mcp.json", Project: ".pi/mcp.json", Syntax: strictJSON, Exposure: "direct", Home: "~",
		},
		Switches: Switches{
			User: []string{"mcp.json"}, Project: []string{".pi/mcp.json"},
			Server: []Switch{{Key: "mcpServers." + ServerName + ".enabled", Off: WhenFalse}},
		},
		Trust: FolderTrust{
			File: "trust.json", Refusal: "false", Silent: true, HowTo: trustProject,
			Settings: "settings.json", Default: Condition{"defaultProjectTrust", "always"},
		},
		Needs:  []string{"start it again, or type /reload"},
		Waking: "idle sessions are woken, and a headless run is held once at its stop",
	}
)

// setupLikeOpenCode is for OpenCode and its forks, which name their folders and files after themselves.
func setupLikeOpenCode(name, withoutPlugins string) Setup {
	const plugin = "plugins/lineage-node.js"
	project, settings := "."+name+"/", name+".json"
	return Setup{
		Folder: ".config/" + name, FolderVariable: "XDG_CONFIG_HOME", BelowVariable: name, Commands: []string{name},
		Hooks: HookFile{User: plugin, Project: project + plugin, Plugin: "opencode", Own: true},
		Server: ServerFile{
			User: settings, Project: project + settings, OtherEnding: ".jsonc",
			Key: "mcp", Type: "local", OneList: true, Home: "{env:HOME}",
		},
		Permission: Permission{Key: "permission." + ServerName + "_*", Value: `"allow"`},
		Switches: Switches{
			User:      []string{"config.json", settings, settings + "c"},
			Project:   []string{settings, settings + "c", project + settings, project + settings + "c"},
			Server:    []Switch{{Key: "mcp." + ServerName + ".enabled", Off: WhenFalse}},
			Variables: []string{withoutPlugins},
		},
		Needs:  []string{"start it again"},
		Waking: "idle sessions are woken; a headless run is not held at its stop",
	}
}
