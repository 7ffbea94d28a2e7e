// Command lineage-hook forwards one hook of a coding agent to the lineage node, and prints the
// notices for that agent in the host's own format. It exits 0, except to wake an idle agent.
//
//go:debug updatemaxprocs=0
package main

import (
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/release"
	"github.com/lineage-node/lineage-node/internal/hook/forwarder"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

func usage() string {
	return `Usage: lineage-hook --host ` + strings.Join(hosts.Names(), "|") + ` [--event NAME] [--wake]

Reads one hook payload from stdin and prints the answer for the host: {} when there is nothing
to say. It exits 0, within a second. "lineage-node setup" registers it with your agents.

--event names the event, for a payload that does not.

--wake is your consent that a notice may wake this agent, or hold its stop. Only then, and only
for the host's word that its bell has been rung, does it exit 2.

Example:
  echo '` + hosts.ExamplePayload + `' | lineage-hook --host ` + hosts.Example.Name + "\n"
}

func main() {
	signal.Ignore(syscall.SIGPIPE) // a host that has stopped listening must not make this exit fail
	switch {
	case slices.Contains(os.Args, "--help") || slices.Contains(os.Args, "-h"):
		_, _ = os.Stdout.WriteString(usage())
		return
	case slices.Contains(os.Args, "--version"):
		_, _ = os.Stdout.WriteString(release.Version() + "\n")
		return
	}
	exit := func(_ *events.Hook, code int) { os.Exit(code) }
	forwarder.Run(forwarder.ReadFlags(os.Args), forwarder.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Exit: exit})
}
