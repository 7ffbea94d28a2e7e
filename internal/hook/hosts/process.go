package hosts

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/hostprocess"
)

// process gives nil for one that cannot be seen. Its agents then go stale instead of stopping.
func process(id int) *events.Process {
	identity, err := hostprocess.Identify(id)
	if err != nil {
		return nil
	}
	return new(events.Process(identity))
}

// processIn gives the one whose id a variable holds, or nil.
func processIn(variable string) *events.Process {
	id, err := strconv.Atoi(os.Getenv(variable))
	if err != nil {
		return nil
	}
	return process(id)
}

// runBy inspects the process that runs the hook, for a host that names none. It is the host's if the
// path of its program or script has the given word.
func runBy(word string) func(*events.Hook) {
	return func(h *events.Hook) {
		id, command := hostprocess.Caller()
		has := func(flags ...string) bool {
			return slices.ContainsFunc(command, func(argument string) bool {
				name, _, _ := strings.Cut(argument, "=")
				return slices.Contains(flags, name)
			})
		}
		// A server outlives the windows whose conversations it runs.
		if !strings.Contains(programOf(command), word) || has("--acp", "--experimental-acp", "--server", "--headless", "serve") {
			return
		}
		h.Process = process(id)
		h.Headless = h.Headless || has("-p", "--prompt")
	}
}

// programOf gives the script of a command line that runs Node.js, and else its program.
func programOf(command []string) string {
	return find(command, func(word string) bool {
		return !strings.HasPrefix(word, "-") && word != "node" && !strings.HasSuffix(word, "/node")
	})
}
