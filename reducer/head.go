package reducer

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/lineage-node/lineage-node/events"
)

// ErrDamagedHead marks a head that fails its checksum or cannot be decoded.
var ErrDamagedHead = errors.New("damaged head")

// Head is the whole state at one position.
type Head struct {
	Journal  string `json:"journal"`
	Position uint64 `json:"position"`
	// Sequence is the stream message that ends at Position. An export leaves it out.
	Sequence    uint64           `json:"sequence,omitempty"`
	Chain       string           `json:"chain"`
	Projections []ProjectionHead `json:"projections"`
}

// ProjectionHead is one projection's part of a [Head].
type ProjectionHead struct {
	Name     string   `json:"name"`
	Version  int      `json:"version"`
	Entities []Entity `json:"entities,omitempty"`
}

// Encode gives the head as a file holds it: a SHA-256 checksum, then msgpack.
func (h *Head) Encode() []byte {
	body := events.Marshal(h)
	sum := sha256.Sum256(body)
	return append(sum[:], body...)
}

// DecodeHead reads what [Head.Encode] wrote. Its errors wrap [ErrDamagedHead].
func DecodeHead(data []byte) (*Head, error) {
	if len(data) < sha256.Size {
		return nil, fmt.Errorf("%w: it is cut short", ErrDamagedHead)
	}
	if sum := sha256.Sum256(data[sha256.Size:]); !bytes.Equal(sum[:], data[:sha256.Size]) {
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrDamagedHead)
	}
	head := new(Head)
	if err := events.Unmarshal(data[sha256.Size:], head); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamagedHead, err)
	}
	return head, nil
}

// Part returns the part of the head that belongs to one projection, or the zero value.
func (h *Head) Part(name string) ProjectionHead {
	for _, part := range h.Projections {
		if part.Name == name {
			return part
		}
	}
	return ProjectionHead{}
}
