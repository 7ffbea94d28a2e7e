// Command lineage-node keeps the tree of coding agents, carries notices between them, and
// verifies its journal.
package main

import (
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/lineagenode"
	"github.com/lineage-node/lineage-node/plugins/proximity"
)

func main() { lineagenode.Main(lineagenode.Config{Plugins: []plugin.Plugin{proximity.New()}}) }
