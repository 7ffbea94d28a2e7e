package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/home"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/internal/nodeurl"
	"github.com/lineage-node/lineage-node/internal/spool"
)

const (
	// drainTime bounds how long this process stays behind its hook.
	drainTime = 20 * time.Second
	// headStart is how long one address may take to connect before the next is tried beside it.
	// A node that hangs would otherwise use up the hook's whole deadline.
	headStart = 100 * time.Millisecond
	readyPoll = 500 * time.Millisecond
)

func (a *app) forwardCommand() *cobra.Command {
	return &cobra.Command{
		Use: "forward", Hidden: true, Args: cobra.NoArgs,
		Short: "Carry one reduced hook from lineage-hook to a remote node",
		RunE:  func(command *cobra.Command, _ []string) error { return a.forward(command.Context()) },
	}
}

func (a *app) forward(ctx context.Context) error {
	signal.Ignore(syscall.SIGPIPE) // the forwarder may have given up, and then its spool needs draining
	ctx, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	urls, urlErr := nodeurl.Split(os.Getenv("LINEAGE_URL"))
	dir, homeErr := home.FromEnv()
	request, readErr := bufio.NewReader(a.stdin).ReadBytes('\n')
	if err := cmp.Or(urlErr, homeErr, readErr); err != nil {
		return err
	}
	waiting := spool.Spool(dir.Spool())
	node, err := a.carry(ctx, urls, request)
	// While forwarders spool at once, only this process can learn that a node is back.
	for err != nil && waiting.BackingOff() && ctx.Err() == nil {
		time.Sleep(readyPoll)
		node, err = onAnyNode(urls, func(node *client.Client) error { return checkReady(ctx, node) })
	}
	if err != nil {
		return err
	}
	defer node.Close()
	waiting.NoteReady()
	return waiting.Drain(func(deliveries []hosts.Delivery) error {
		return node.Request(ctx, hosts.SubjectIngest, hosts.Batch{Deliveries: deliveries}, new(hosts.Tally))
	})
}

// carry prints the hook's answer, and returns the node that gave it.
func (a *app) carry(ctx context.Context, urls []string, request json.RawMessage) (*client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*api.HookDeadline)
	defer cancel()
	return onAnyNode(urls, func(node *client.Client) error {
		var answer []byte
		err := node.Request(ctx, hosts.SubjectForward, request, &answer)
		if err == nil {
			a.printf("%s\n", answer)
		}
		return err
	})
}

func checkReady(ctx context.Context, node *client.Client) error {
	ctx, cancel := context.WithTimeout(ctx, api.HookDeadline)
	defer cancel()
	status, err := node.Status(ctx)
	if err == nil && !status.Ready {
		return status.Problem
	}
	return err
}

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
