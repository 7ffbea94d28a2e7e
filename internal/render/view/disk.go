package view

import (
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/words"
)

// Disk words the size of a home.
func Disk(d api.Disk) string {
	return fmt.Sprintf("%s: %s in the store, %s archived", words.Size(d.Bytes), words.Size(d.StoreBytes), words.Size(d.ArchiveBytes))
}

// Kept words how much of its history a home keeps.
func Kept(d api.Disk) string {
	var limits []string
	if d.KeepDays > 0 {
		limits = append(limits, "after "+words.Count(d.KeepDays, "day"))
	}
	if d.KeepBytes > 0 {
		limits = append(limits, "beyond "+words.SizeLimit(d.KeepBytes))
	}
	if len(limits) == 0 {
		return "all history is kept"
	}
	return "old history is deleted " + words.List(limits, "or")
}
