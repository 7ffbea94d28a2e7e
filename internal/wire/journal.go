package wire

import (
	"encoding/binary"
	"errors"
)

// The subjects on which a running node hands out its journal, for another process to verify or export.
const (
	SubjectSeal  = "lineage.v1.journal.seal"
	SubjectHead  = "lineage.v1.journal.head"
	SubjectPacks = "lineage.v1.journal.packs"
	SubjectSeek  = "lineage.v1.journal.seek"
)

// Sealed says how far a journal reaches once its evidence is durable.
type Sealed struct {
	Position uint64 `json:"position"`
	Sequence uint64 `json:"sequence"`
	// Head is the cursor of the first part of the node's state at that position, if it was asked for.
	Head string `json:"head,omitempty"`
}

// SealRequest asks a node to seal.
type SealRequest struct {
	Head bool `json:"head,omitempty"`
	// Peek only asks how far the journal reaches.
	Peek bool `json:"peek,omitempty"`
}

// SeekRequest asks for a state from which to read the records after a position. If those are not all
// at hand, it gets the earliest state from which the rest are.
type SeekRequest struct {
	Position uint64 `json:"position"`
}

// Sought answers a [SeekRequest].
type Sought struct {
	// Head is the cursor of the state's first part. Without one, the records are read from position 1.
	Head string `json:"head,omitempty"`
}

// HeadRequest asks for one part of an encoded head.
type HeadRequest struct {
	Cursor string `json:"cursor"`
}

// HeadPart is one part of an encoded head.
type HeadPart struct {
	Data []byte `json:"data"`
	Next string `json:"next,omitempty"`
}

// PacksRequest asks for messages by sequence. The reply holds the first of them, as many as fit.
type PacksRequest struct {
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// Packs is consecutive messages, each after its length in four bytes. It travels as it is.
type Packs []byte

// Append adds a message.
func (p Packs) Append(pack []byte) Packs {
	return append(binary.BigEndian.AppendUint32(p, uint32(len(pack))), pack...)
}

// Cut takes the first message off.
func (p Packs) Cut() (pack []byte, rest Packs, err error) {
	if len(p) < 4 || int64(binary.BigEndian.Uint32(p)) > int64(len(p)-4) {
		return nil, nil, errors.New("the node's reply is cut short")
	}
	end := 4 + binary.BigEndian.Uint32(p)
	return p[4:end], p[end:], nil
}
