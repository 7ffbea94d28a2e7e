package setup

import (
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/hook/hosts/plugins"
)

// pluginFile is a whole file of ours, which runs the forwarder from inside a host.
type pluginFile struct {
	*hosts.Host
	// wake is as for a [hookList].
	wake *bool
}

func (pluginFile) find(text string) (found, consents bool) {
	command, found := plugins.Command(text)
	return found, slices.Contains(command, wakeFlag)
}

// runs reports whether a plugin's text names this forwarder.
func (pluginFile) runs(text string, programs Programs) bool {
	command, _ := plugins.Command(text)
	return slices.Contains(command, programs.Hook) || slices.Contains(command, programs.spell(programs.Hook, shellHome))
}

func (p pluginFile) add(text string, programs Programs) (string, error) {
	found, consents := p.find(text)
	if !found && text != "" {
		return "", api.Errorf(api.InvalidInput, "setup did not write this file; rename or remove it")
	}
	command := []string{programs.spell(programs.Hook, shellHome), "--host", p.Name}
	if wakes(p.Host, p.wake, consents) {
		command = append(command, wakeFlag)
	}
	return withNewlinesOf(text, plugins.Source(p.Setup.Hooks.Plugin, command)), nil
}

func (p pluginFile) remove(text string, _ Programs) (string, error) {
	if found, _ := p.find(text); found {
		return "", nil
	}
	return text, nil
}
