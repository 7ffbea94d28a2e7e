package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/home"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/internal/spool"
)

const (
	// drainTime bounds how long this process stays behind its hook.
	drainTime = 20 * time.Second
	// headStart is how long one address may take to connect before the next is tried beside it.
	// A node that hangs would otherwise use up the hook's whole deadline.
	headStart = 100 * time.Millisecond
)

var _ = register(func(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "forward", Hidden: true, Args: cobra.NoArgs,
		Short: "Carry one reduced hook from lineage-hook to a remote node",
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), drainTime)
			defer cancel()
			urls, err := client.Addresses(os.Getenv("LINEAGE_URL"))
			if err != nil {
				return err
			}
			request, err := bufio.NewReader(a.stdin).ReadBytes('\n')
			if err != nil {
				return err
			}
			var answer []byte
			node, err := onAnyNode(urls, func(node *client.Client) error {
				return node.Request(ctx, api.SubjectForward, json.RawMessage(request), &answer)
			})
			if err != nil {
				return err
			}
			defer node.Close()
			a.printf("%s\n", answer)
			return drainTo(ctx, node)
		},
	}
})

// onAnyNode tries one node after another, in the order in which they connect, and returns the
// first on which ask succeeds. The hook's event id makes asking again safe. Connections that come
// too late are left to the end of the process.
func onAnyNode(urls []string, ask func(*client.Client) error) (*client.Client, error) {
	type connection struct {
		node *client.Client
		err  error
	}
	rand.Shuffle(len(urls), func(i, j int) { urls[i], urls[j] = urls[j], urls[i] })
	connections := make(chan connection, len(urls))
	var err error
	for dialled, failed := 0, 0; failed < len(urls); {
		if dialled < len(urls) {
			go func(url string) {
				node, err := client.Connect(client.Config{URL: url})
				connections <- connection{node, err}
			}(urls[dialled])
			dialled++
		}
		select {
		case <-time.After(headStart):
		case c := <-connections:
			if err = c.err; err == nil {
				if err = ask(c.node); err == nil {
					return c.node, nil
				}
				c.node.Close()
			}
			failed++
		}
	}
	return nil, err
}

// drainTo sends on this machine's spool, since no node runs here to drain it.
func drainTo(ctx context.Context, node *client.Client) error {
	dir, err := home.FromEnv()
	if err != nil {
		return err
	}
	return spool.Spool(dir.Spool()).Drain(func(deliveries []hosts.Delivery) error {
		return node.Request(ctx, api.SubjectIngest, hosts.Batch{Deliveries: deliveries}, new(hosts.Tally))
	})
}
