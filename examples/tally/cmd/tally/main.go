// Command tally runs the plugin as a program of its own, beside any node.
package main

import (
	"example.com/tally"

	"github.com/lineage-node/lineage-node/api/plugin/program"
)

func main() { program.Main(tally.Plugin) }
