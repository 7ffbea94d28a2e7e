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

// trimReplicas does nothing while a node is away. Nor while a replica is catching up, which would be
// left with a hole for a moment, and take that for damage.
func (j *Journal) trimReplicas(ctx context.Context, own Boundary, shape Shape) error {
	isBehind := func(p *jetstream.PeerInfo) bool { return !p.Current }
	if !j.cluster.Leads() || slices.ContainsFunc(j.cluster.group.Load().Replicas, isBehind) {
		return nil
	}
	nodes := j.cluster.askHoldings(ctx)
	if len(nodes) < api.ClusterSize {
		return nil
	}
	archived := own.Sequence
	for _, h := range nodes {
		if h.Base.Journal != own.Journal {
			return nil
		}
		archived = min(archived, h.Base.Sequence)
	}
	if archived < shape.First {
		return nil
	}
	if err := j.stream.Purge(ctx, jetstream.WithPurgeSequence(archived+1)); err != nil {
		return fmt.Errorf("drop the archived messages: %w", err)
	}
	return nil
}
