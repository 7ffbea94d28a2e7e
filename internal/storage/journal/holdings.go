package journal

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lineage-node/lineage-node/api"
)

// Each node of a cluster archives into its own home, at its own pace. The stream drops only what all
// three have archived, so a record is on three disks before and after.

// holdingsSubject reaches every node, also before there is a stream that would name them.
const holdingsSubject = "holdings"

// holdings is what one node has archived.
type holdings struct {
	Node        string   `json:"node"`
	Base        Boundary `json:"base"`
	FirstAtHand uint64   `json:"firstAtHand"`
	// Replicated is the last message in the node's own replica.
	Replicated uint64 `json:"replicated"`
	// HasRun tells a node's own archive from an import.
	HasRun bool `json:"hasRun"`
}

// shareArchive answers the other nodes' questions about this one's archive, for as long as it is connected.
func (j *Journal) shareArchive() error {
	connected := context.Background()
	err := j.cluster.subscribe(connected, holdingsSubject, func(m *nats.Msg) {
		base := Base(j.home)
		_, markErr := os.Stat(j.home.Mark())
		own := holdings{Node: j.cluster.Name, Base: base, FirstAtHand: firstAtHand(base, j.home), HasRun: markErr == nil}
		own.Replicated = j.cluster.own.Last()
		if data, err := json.Marshal(own); err == nil {
			_ = m.Respond(data) // the asker tries again
		}
	})
	if err != nil {
		return err
	}
	if err := askNames.Serve(connected, j.cluster, j.tellNames); err != nil {
		return err
	}
	return askPart.Serve(connected, j.cluster, j.tellPart)
}

// askHoldings gives those of the nodes that answer in time, this one included. An earlier release never does.
func (c *Cluster) askHoldings(ctx context.Context) (nodes []holdings) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout/2)
	defer cancel()
	replies, err := c.requestMany(holdingsSubject, nil)
	if err != nil {
		return nil
	}
	defer replies.Unsubscribe() //nolint:errcheck // only a closed connection fails
	for len(nodes) < api.ClusterSize {
		reply, err := replies.NextMsgWithContext(ctx)
		if err != nil {
			break
		}
		var h holdings
		if json.Unmarshal(reply.Data, &h) == nil && !slices.ContainsFunc(nodes, func(known holdings) bool { return known.Node == h.Node }) {
			nodes = append(nodes, h)
		}
	}
	return nodes
}

// heldByAll is the last message of a journal that every node has both archived and replicated. A replica
// that is catching up would be left with a hole by the loss of a later one, and take that for damage.
// It is 0 while a node is away.
func heldByAll(nodes []holdings, journal string) uint64 {
	if len(nodes) < api.ClusterSize {
		return 0
	}
	held := nodes[0].Base.Sequence
	for _, h := range nodes {
		if h.Base.Journal != journal {
			return 0
		}
		held = min(held, h.Base.Sequence, h.Replicated)
	}
	return held
}

func (j *Journal) trimReplicas(ctx context.Context, own Boundary, shape Shape) error {
	if !j.cluster.Leads() {
		return nil
	}
	held := heldByAll(j.cluster.askHoldings(ctx), own.Journal)
	if held == 0 || held < shape.First {
		return nil
	}
	if err := j.stream.Purge(ctx, jetstream.WithPurgeSequence(held+1)); err != nil {
		return fmt.Errorf("drop the archived messages: %w", err)
	}
	return nil
}
