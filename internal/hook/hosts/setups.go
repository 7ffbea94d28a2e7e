package hosts

var (
	claudeSetup = Setup{
		Folder: ".claude", FolderVariable: "CLAUDE_CONFIG_DIR", Commands: []string{"claude"},
		// A shell command, not "args": Cursor runs these hooks too, and knows only "command".
		Hooks: HookFile{
			User: "settings.json", Project: ".claude/settings.local.json", Timeout: 5,
			Grouped: true, AlwaysPOSIX: true, Strict: true, OffSwitch: "disableAllHooks",
		},
		Server:       ServerFile{User: ".claude.json", InHome: true, Project: ".mcp.json"},
		Needs:        []string{"start a new session, and allow the lineage tools when it asks"},
		ProjectNeeds: []string{"approve the project's lineage server when it asks"},
		Waking:       "idle sessions are woken, and a subagent or headless run is held once at its stop",
	}
	codexSetup = Setup{
		Folder: ".codex", FolderVariable: "CODEX_HOME", Commands: []string{"codex"},
		Hooks: HookFile{
			User: "hooks.json", Project: ".codex/hooks.json",
			Timeout: 3, // the most that SessionEnd and Interrupt are allowed
			Grouped: true, Strict: true, NoByteOrderMark: true, TrustFile: "config.toml", HowToTrust: codexTrust,
		},
		Server:       ServerFile{User: "config.toml", Project: ".codex/config.toml", TOML: true},
		Needs:        []string{codexTrust},
		ProjectNeeds: []string{"trust the project when it asks, or it will not read .codex/"},
		Waking: "idle sessions are woken through codex queue, and a subagent or headless run is held once at its stop; " +
			"the hooks change, so Codex asks you to trust them again",
	}
	cursorSetup = Setup{
		Folder: ".cursor", Commands: []string{"cursor", "cursor-agent"},
		Hooks:  HookFile{User: "hooks.json", Project: ".cursor/hooks.json", Timeout: 5, Versioned: true},
		Server: ServerFile{User: "mcp.json", Project: ".cursor/mcp.json"},
		Needs:  []string{"switch on the lineage server in its MCP settings"},
		Waking: "an agent is given one more turn when it stops; one that is already idle cannot be woken",
	}
)

var copilotSetup, qwenSetup, opencodeSetup, kiloSetup, piSetup, geminiSetup Setup
