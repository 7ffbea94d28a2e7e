// Command lineage-hook forwards one hook of a coding agent to the lineage node, and prints the
// notices for that agent in the host's own format. It always exits 0.
package main

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/lineage-node/lineage-node/internal/forwarder"
	"github.com/lineage-node/lineage-node/internal/release"
)

const usage = `Usage: lineage-hook --host claude|codex|cursor

Reads one hook payload from stdin and prints the answer for the host: {} when there is nothing
to say. It always exits 0, within a second. "lineage-node setup" registers it with your agents.

Example:
  echo '{"hook_event_name":"SessionStart","session_id":"s1"}' | lineage-hook --host claude
`

func main() {
	signal.Ignore(syscall.SIGPIPE) // a host that has stopped listening must not make this exit fail
	// Package flag would exit with 2 on a wrong argument, which tells a host to block the tool call.
	var host string
	for i, arg := range os.Args {
		switch name, value, _ := strings.Cut(arg, "="); name {
		case "--host", "-host":
			if host = value; value == "" && i+1 < len(os.Args) {
				host = os.Args[i+1]
			}
		case "--help", "-h":
			_, _ = os.Stdout.WriteString(usage)
			return
		case "--version":
			_, _ = os.Stdout.WriteString(release.Version() + "\n")
			return
		}
	}
	forwarder.Run(host, os.Stdin, os.Stdout, func() { os.Exit(0) })
}
