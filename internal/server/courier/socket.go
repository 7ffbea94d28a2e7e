package courier

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"github.com/lineage-node/lineage-node/internal/hook/bell"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// postTime is how long a host is left to read a ring before its connection is closed.
const postTime = 2 * time.Second

// KeepToken holds the secret for a root's rings, in memory only.
func (c *Courier) KeepToken(conversation, token string) { c.tokens.Store(conversation, token) }

// post writes a ring to a session's own socket.
func (c *Courier) post(ctx context.Context, host *hosts.Host, address bell.Address, conversation string) error {
	kept, _ := c.tokens.Load(conversation)
	token, known := kept.(string)
	if !known {
		return errors.New("the node has started since its last hook, and stores no host's token")
	}
	ctx, cancel := context.WithTimeout(ctx, postTime)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", address.Socket)
	if err != nil {
		return errors.New("its host no longer listens")
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(postTime))
	if _, err := conn.Write(host.Ringing.Message(token)); err != nil {
		return errors.New("its host has not taken it")
	}
	_, _ = io.Copy(io.Discard, conn) // only the turn that follows shows that it has been heard
	return nil
}

func (c *Courier) forgetTokens(tree *lineage.Tree) {
	for key := range c.tokens.Range {
		conversation, _ := key.(string)
		if a, known := tree.Agent(conversation); !known || a.StoppedAt != 0 {
			c.tokens.Delete(key)
		}
	}
}
