package home

import "os"

// Archive holds the compressed segments of an archived journal. It may be moved elsewhere.
func (h Home) Archive() string { return h.Path("archive") }

// Base is the state at the position where the archive ends and the store takes over.
func (h Home) Base() string { return h.Path("base") }

// ForgetVerification drops a result that a repair has made untrue.
func (h Home) ForgetVerification() error { return os.Remove(h.Path(verificationFile)) }
