package hosts

// Setup says where a host keeps its settings, and in what form. It is plain data, so that the
// forwarder links none of the code that edits them.
type Setup struct {
	// Folder lies in the user's home, unless FolderVariable names another. It shows that the host is
	// installed, as does one of Commands on the PATH.
	Folder, FolderVariable string
	// BelowVariable leads to the folder, where the variable names one above it.
	BelowVariable string
	Commands      []string
	Hooks         HookFile
	Server        ServerFile
	Permission    Permission
	Switches      Switches
	Trust         FolderTrust
	// Needs is what only the user can do after a change, and ProjectNeeds what a project adds to that.
	Needs, ProjectNeeds []string
	// Waking says what the user's consent to waking means here. It is empty for a host that has no way.
	Waking string
}

// HookFile is a JSON file that lists each event's commands under "hooks", or a plugin of ours.
type HookFile struct {
	// User counts from the host's folder, and Project from a project's.
	User, Project string
	// Plugin names the source that the file holds, for a host that runs no commands.
	Plugin string
	// An Own file is named after us, and goes with its last hook.
	Own bool
	// Timeout is in the host's own unit. TimeoutInSec puts it under "timeoutSec".
	Timeout      int
	TimeoutInSec bool
	// Grouped hosts list an event's commands in groups. A Versioned file needs "version": 1.
	Grouped, Versioned bool
	// An Untyped entry does not say that it is a command.
	Untyped bool
	// NamesEvent is for a host whose payloads may not, and AlwaysSucceeds for one that denies a tool
	// when a command fails, as it would with the forwarder gone.
	NamesEvent, AlwaysSucceeds bool
	// AlwaysPOSIX hosts do not run commands in PowerShell, even on Windows. Another may do so only for
	// an entry whose "shell" is WindowsShell.
	AlwaysPOSIX  bool
	WindowsShell string

	Syntax Syntax
	// OnlyKeys and OnlyTypes, if set, are all that the host allows at the file's top and as a hook's
	// "type". Any other makes it ignore the file.
	OnlyKeys, OnlyTypes []string
	// With FromMainWorktree, the host reads a linked worktree's hooks from the main one.
	FromMainWorktree bool
	// TrustFile, in the host's folder, has a TOML table hooks.state of the hooks that may run.
	// HowToTrust tells the user how to get ours into it.
	TrustFile, HowToTrust string
}

// Syntax is what a host cannot read in a JSON file.
type Syntax struct{ NoComment, NoTrailingComma, NoByteOrderMark bool }

// ServerFile lists MCP servers: in JSON under "mcpServers", or in TOML under mcp_servers.
type ServerFile struct {
	// User and Project are as for a [HookFile], but with InHome the user's file lies in the home
	// itself, unless the folder has been moved.
	User, Project string
	InHome, TOML  bool
	// OtherEnding makes a second name that the host reads. A file of that name is used if it is there.
	OtherEnding string
	Syntax      Syntax
	// Key and Type, if set, stand for "mcpServers" and an entry's "stdio".
	Key, Type string
	// With OneList, the command is a list that holds its arguments too.
	OneList bool
	// Exposure is for a host that otherwise hides the tools from its model.
	Exposure string
	// Home is how a command names the user's home. It is empty for a host that has no way.
	Home string
}

// Permission is the rule that lets agents call our tools unasked.
type Permission struct {
	// Key leads, with dots, to the rule in the server's file, or with InHooks in that of the hooks.
	// It is empty for a host that has no such rule.
	Key     string
	InHooks bool
	// Value is in JSON. If it is Listed, it is one item of the list at the key.
	Value  string
	Listed bool
	// Otherwise says what to do where there is no rule, unless the host never asks.
	Otherwise string
}

// Switches are the settings by which a user turns off our hooks or our server.
type Switches struct {
	// User and Project are the JSON or TOML files that may hold them. A later one overrides an earlier.
	User, Project []string
	// InMainWorktree is one of a project's that counts in the linked worktrees too.
	InMainWorktree string
	Hooks, Server  []Switch
	// Variables turn the hooks off when they are set.
	Variables []string
}

// Switch is one setting.
type Switch struct {
	// Key leads to it, with dots. The host also reads OldKey, where that is absent.
	Key, OldKey string
	Off         Position
	// OnlyInProject is for one that has no effect among the user's own settings.
	OnlyInProject bool
}

// Position is a value of a [Switch].
type Position int

// The positions. The last two are of a list of servers or of hooks' commands.
const (
	WhenTrue Position = iota
	WhenFalse
	WhenListed
	WhenLeftOut
)

// FolderTrust is a host's record of the folders in which it reads a project's settings.
type FolderTrust struct {
	// File is JSON, in the host's folder. It has the trusted folders as a list under Key, or else
	// each folder as a key, whose value is Refusal if the user has said no.
	File, Key, Refusal string
	// With Silent, the host passes over a folder that the user has not decided on, and says nothing.
	Silent bool
	// With StopsAll, it does not run the user's own hooks there either.
	StopsAll bool
	// The record counts OnlyIf the one setting holds, and not if Unless does. With Default, a folder
	// is trusted until the user refuses. They are in the file Settings, beside the record.
	Settings                string
	OnlyIf, Unless, Default Condition
	// HowTo tells the user how to trust a folder.
	HowTo string
}

// Condition holds if the setting at a key, with dots, has a value. An empty one never does.
type Condition struct{ Key, Value string }

// strictJSON is the syntax of a host that reads plain JSON alone.
var strictJSON = Syntax{NoComment: true, NoTrailingComma: true}

const (
	newSession   = "start a new session"
	trustProject = "start it in the project, and trust the folder when it asks"
)
