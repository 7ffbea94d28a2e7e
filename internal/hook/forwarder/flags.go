package forwarder

import "strings"

// Flags is the forwarder's command line.
type Flags struct {
	Host string
	// Event names the event, for a payload that does not.
	Event string
	// Wake is the user's consent to waking.
	Wake bool
}

// ReadFlags passes over what it does not know. Package flag would exit with 2 on a wrong argument,
// which tells a host to block the tool call.
func ReadFlags(args []string) (flags Flags) {
	for i, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		next := value
		if value == "" && i+1 < len(args) {
			next = args[i+1]
		}
		switch name {
		case "--host", "-host":
			flags.Host = next
		case "--event", "-event":
			flags.Event = next
		case "--wake", "-wake":
			flags.Wake = arg == name || value == "true"
		}
	}
	return flags
}
