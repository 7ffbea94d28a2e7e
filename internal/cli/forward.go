package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/home"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/internal/spool"
)

// drainTime bounds how long this process stays behind its hook.
const drainTime = 20 * time.Second

var _ = register(func(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "forward", Hidden: true, Args: cobra.NoArgs,
		Short: "Carry one reduced hook from lineage-hook to a remote node",
		RunE: onNode(func(ctx context.Context, node *client.Client, _ []string) error {
			ctx, cancel := context.WithTimeout(ctx, drainTime)
			defer cancel()
			request, err := bufio.NewReader(a.stdin).ReadBytes('\n')
			if err != nil {
				return err
			}
			var answer []byte
			if err := node.Request(ctx, api.SubjectForward, json.RawMessage(request), &answer); err != nil {
				return err
			}
			a.printf("%s\n", answer)
			// No node runs on this machine to drain its spool.
			dir, err := home.FromEnv()
			if err != nil {
				return err
			}
			return spool.Spool(dir.Spool()).Drain(func(deliveries []hosts.Delivery) error {
				return node.Request(ctx, api.SubjectIngest, hosts.Batch{Deliveries: deliveries}, new(hosts.Tally))
			})
		}),
	}
})
