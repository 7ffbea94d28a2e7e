package node

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
)

// Routes runs the event routes of the mounted plugins.
type Routes interface {
	// Run returns the records that the routes want written. It must come back in good time
	// whatever a route does.
	Run(ctx context.Context, h *events.Hook, position uint64, lineage api.Observed[api.Lineage]) []events.Body
}

// Mount sets the routes. It must be called before the first hook.
func (n *Node) Mount(routes Routes) { n.routes = routes }
