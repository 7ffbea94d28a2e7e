// Package plugins holds the JavaScript through which hosts without command hooks run the forwarder.
// Only setup imports it, so that the forwarder does not carry the text.
//
// A plugin gives the forwarder one JSON envelope for each hook, and applies the answer, whose fields
// forwarder.js describes. It never throws into its host, but to deny a call, and waits a bounded time.
package plugins

import (
	_ "embed" // for the sources
	"encoding/json"
	"regexp"
	"strings"
)

var (
	//go:embed forwarder.js
	shared string
	//go:embed opencode.js
	openCode string
	//go:embed pi.js
	pi string
)

const (
	// mark is how a file is known to be ours. Installed files have it, so it must not change.
	mark          = "// Installed by lineage-node setup"
	heading       = mark + ", which replaces or removes this file. Changes to it are lost.\n\n"
	commandPrefix = "const COMMAND ="
)

var (
	exportKeyword = regexp.MustCompile(`(?m)^export `)
	sharedImport  = regexp.MustCompile(`(?m)^import .* from "\./forwarder\.js";\r?\n`)
)

// Source gives the whole file of the plugin "opencode" or "pi", and nothing for another name.
// The command is the forwarder's argument vector. Its path is absolute or begins with "~/".
func Source(name string, command []string) string {
	own, known := map[string]string{"opencode": openCode, "pi": pi}[name]
	if !known {
		return ""
	}
	vector, _ := json.Marshal(command) // only strings
	common := exportKeyword.ReplaceAllString(shared, "")
	common = strings.Replace(common, commandPrefix+" []", commandPrefix+" "+string(vector), 1)
	return heading + common + "\n" + sharedImport.ReplaceAllString(own, "")
}

// Command reports whether a file came from Source, and gives its command unless an edit has spoilt that.
func Command(source string) (command []string, ours bool) {
	if !strings.HasPrefix(strings.TrimLeft(source, "\ufeff \t\r\n"), mark) {
		return nil, false
	}
	_, rest, _ := strings.Cut(source, commandPrefix)
	if err := json.NewDecoder(strings.NewReader(rest)).Decode(&command); err != nil {
		return nil, true
	}
	return command, true
}
