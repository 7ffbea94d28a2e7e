package home

import (
	"os"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/lineage-node/lineage-node/internal/smallfile"
)

// Machine is an opaque id of this machine. LINEAGE_MACHINE replaces it where a host name does not last.
func Machine() string {
	identity := os.Getenv("LINEAGE_MACHINE")
	if identity == "" {
		name, _ := os.Hostname() // the machine id may do alone
		identity = name + string(smallfile.FirstLine("/etc/machine-id"))
	}
	return strconv.FormatUint(xxhash.Sum64String(identity)>>16, 16)
}
