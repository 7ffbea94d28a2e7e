package journal

import (
	"context"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// followingSubject is where each node that follows a leader says which.
const followingSubject = "following"

// shape asks the leader where the journal ends. One that has been cut off goes on answering although
// the others have moved on, and no lapse of time rules that out: a node that has just come back can
// force an election at once. So a follower must name it first. The two are a majority, and no
// newer leader can have been elected without one of them.
func (c *Cluster) shape(ctx context.Context) (shape Shape, err error) {
	err = retry(ctx, func(ctx context.Context) error {
		leader, err := c.followed(ctx)
		if err != nil {
			return err
		}
		stream, err := c.js.Stream(ctx, streamName)
		if err != nil {
			return err
		}
		info := stream.CachedInfo()
		if !isFrom(leader, info.Cluster) {
			return ErrNoQuorum
		}
		c.group.Store(info.Cluster)
		shape = shapeOf(info.State)
		return nil
	})
	return shape, err
}

// isFrom reports whether the leader itself has described a group. A follower does so at times too,
// and then lists the leader among the others.
func isFrom(leader string, group *jetstream.ClusterInfo) bool {
	return group != nil && group.Leader == leader &&
		!slices.ContainsFunc(group.Replicas, func(p *jetstream.PeerInfo) bool { return p.Name == leader })
}

// followed names the leader of some follower: of this node, if it is one.
func (c *Cluster) followed(ctx context.Context) (string, error) {
	if leader := c.own.Following(); leader != "" {
		return leader, nil
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout/2)
	defer cancel()
	reply, err := c.js.Conn().RequestWithContext(ctx, followingSubject, nil)
	if err != nil {
		return "", err
	}
	return string(reply.Data), nil
}

// tellFollowing answers another node's question of whom this one follows.
func (c *Cluster) tellFollowing(m *nats.Msg) {
	if leader := c.own.Following(); leader != "" {
		_ = m.Respond([]byte(leader)) // the asker tries again
	}
}

// Leads reports whether this node leads, as a single node with its nil cluster always does. Two
// nodes may think so while the leader changes; the reducers then pass over the second record.
func (c *Cluster) Leads() bool { return c == nil || c.Leader() == c.Name }

// Leader names the node that led at the latest [Journal.Last].
func (c *Cluster) Leader() string { return c.group.Load().Leader }

// Members names every node, in order.
func (c *Cluster) Members() []string {
	group := c.group.Load()
	names := []string{group.Leader}
	for _, replica := range group.Replicas {
		names = append(names, replica.Name)
	}
	slices.Sort(names)
	return names
}

// Lag is how many writes a node's replica lacked at the latest [Journal.Last].
func (c *Cluster) Lag(node string) uint64 {
	for _, replica := range c.group.Load().Replicas {
		if replica.Name == node {
			return replica.Lag
		}
	}
	return 0
}
