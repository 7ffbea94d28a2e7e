package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/hook/forwarder"
	"github.com/lineage-node/lineage-node/internal/server/web"
)

// nodeStartTime is how long open waits for a node that it has started.
const nodeStartTime = 15 * time.Second

func (a *app) openCommand() *cobra.Command {
	var printOnly bool
	command := &cobra.Command{
		Use: "open", GroupID: groupAgents, Args: cobra.NoArgs,
		Short: "Open the dashboard in your browser",
		Long: `Opens the dashboard of this machine's node, and starts that node if none is running. The address
that it prints holds the token, so keep it to yourself. BROWSER names the program to use.`,
		Example: `  lineage-node open
  lineage-node open --print               # only the address, as for an SSH tunnel`,
	}
	command.Flags().BoolVar(&printOnly, "print", false, "print the address and start no browser, as --json does")
	command.RunE = func(command *cobra.Command, _ []string) error {
		endpoint, err := localEndpoint(command.Context())
		if err != nil {
			return err
		}
		link, err := web.LinkTo(endpoint)
		if err != nil {
			return err
		}
		a.print(dashboardAddress{link.String()}, func() { a.printf("%s\n", link) })
		if !printOnly && !a.json {
			a.browse(command.Context(), link)
		}
		return nil
	}
	return command
}

type dashboardAddress struct {
	URL string `json:"url"`
}

// browse does not fail the command, since the address has been printed.
func (a *app) browse(ctx context.Context, link web.Link) {
	address, err := link.Once(ctx)
	if err == nil {
		err = openBrowser(address)
	}
	if err != nil {
		a.warnf("No browser was opened: %v. Open the address above yourself.", err)
	}
}

// localEndpoint is that of a node that answers. It starts one if a hook would.
func localEndpoint(ctx context.Context) (home.Endpoint, error) {
	dir, err := home.FromEnv()
	if err != nil {
		return home.Endpoint{}, err
	}
	endpoint, err := answeringEndpoint(dir)
	switch {
	case err == nil:
		return endpoint, nil
	case home.NodeIsRemote():
		return endpoint, api.Errorf(api.Unavailable, "LINEAGE_URL names a remote node, whose dashboard listens on its own loopback only; "+
			"run lineage-node open --print there, and forward that port with ssh -L")
	case os.Getenv("LINEAGE_AUTOSTART") == "0":
		return endpoint, err
	}
	if startErr := forwarder.StartNode(dir); startErr != nil {
		return endpoint, err
	}
	answers := pause.Until(ctx, nodeStartTime, func() bool {
		endpoint, err = answeringEndpoint(dir)
		return err == nil
	})
	if answers {
		return endpoint, nil
	}
	return endpoint, api.Errorf(api.Unavailable, "the node has not become ready; %s or lineage-node doctor says why", dir.Log())
}

// answeringEndpoint does not trust the file alone, which a crash leaves behind.
func answeringEndpoint(dir home.Home) (home.Endpoint, error) {
	node, err := client.Connect(client.Config{Home: string(dir)})
	if err != nil {
		return home.Endpoint{}, err
	}
	node.Close()
	endpoint, _ := dir.Endpoint()
	return endpoint, nil
}
