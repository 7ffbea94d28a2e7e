package forwarder

import "github.com/lineage-node/lineage-node/internal/home"

// StartNode starts a node in the background just as a hook would. It does not wait for it.
func StartNode(dir home.Home) error {
	if err := dir.Create(); err != nil {
		return err
	}
	autostart(dir)
	return nil
}
