package home

import (
	"encoding/json"
	"os"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/atomicfile"
	"github.com/lineage-node/lineage-node/internal/smallfile"
)

const verificationFile = "verified.json"

// Verification is the last one of this home's journal, or nil.
func (h Home) Verification() *api.Verification {
	var last *api.Verification
	if json.Unmarshal(smallfile.Read(h.Path(verificationFile)), &last) != nil {
		return nil
	}
	return last
}

// NoteVerification keeps a result for status, doctor and the metrics.
func (h Home) NoteVerification(v api.Verification) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return atomicfile.Write(h.Path(verificationFile), data)
}

// ForgetVerification drops a result that a repair has made untrue.
func (h Home) ForgetVerification() error { return os.Remove(h.Path(verificationFile)) }
