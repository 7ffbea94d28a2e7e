// Command tally-node is lineage-node with the plugin mounted.
package main

import (
	"example.com/tally"

	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/lineagenode"
	"github.com/lineage-node/lineage-node/plugins/proximity"
)

func main() {
	lineagenode.Main(lineagenode.Config{Plugins: []plugin.Plugin{proximity.New(), tally.Plugin}})
}
