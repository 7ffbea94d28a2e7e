package cli

import (
	"math/rand/v2"
	"time"

	"github.com/lineage-node/lineage-node/api/client"
)

// dialDelay is how long one address may take to connect before the next is tried beside it.
// A node that hangs would otherwise use up the hook's whole deadline.
const dialDelay = 100 * time.Millisecond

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
		case <-time.After(dialDelay):
		case c := <-connections:
			err = c.err
			if err == nil {
				err = ask(c.node)
				if err == nil {
					return c.node, nil
				}
				c.node.Close()
			}
			failed++
		}
	}
	return nil, err
}
