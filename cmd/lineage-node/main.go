// Command lineage-node keeps the tree of coding agents, carries notices between them, and
// verifies its journal.
package main

import "github.com/lineage-node/lineage-node/lineagenode"

func main() { lineagenode.Main(lineagenode.Config{}) }
