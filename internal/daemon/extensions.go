package daemon

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
)

// Extensions is what a program that embeds the node may add to it.
type Extensions struct {
	Authorizer api.Authorizer
}

func (d *Daemon) mountPlugins(context.Context) error { return nil }
