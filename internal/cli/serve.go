package cli

import (
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/daemon"
	"github.com/lineage-node/lineage-node/internal/home"
	"github.com/lineage-node/lineage-node/internal/release"
)

func (a *app) serveCommand() *cobra.Command {
	var background, trusted bool
	command := &cobra.Command{
		Use: "serve", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Run the node until it is told to stop",
		Long: `Runs the node in the foreground until SIGTERM or Ctrl-C. It needs no configuration: the journal
is in LINEAGE_HOME, and clients find the node through endpoint.json there.

For agents on other machines, set LINEAGE_NATS_ADDR, LINEAGE_USERS (NAME:ROLE:PASSWORD, ...),
LINEAGE_TLS_CERT and LINEAGE_TLS_KEY. For a cluster of three, also set LINEAGE_CLUSTER_NODE,
LINEAGE_CLUSTER_ADDR, LINEAGE_CLUSTER_PEERS and LINEAGE_CLUSTER_SECRET. See docs/cluster.md.`,
		Example: `  lineage-node serve
  LINEAGE_HOME=/srv/lineage LINEAGE_NATS_ADDR=127.0.0.1:5000 lineage-node serve`,
	}
	command.Flags().BoolVar(&background, "background", false, "log to node.log in the home, as a node that a hook starts does")
	command.Flags().BoolVar(&trusted, "trusted-network", false, "listen beyond loopback without users or TLS")
	command.RunE = func(command *cobra.Command, _ []string) error {
		dir, err := home.FromEnv()
		if err != nil {
			return err
		}
		access, cluster, err := networkFromEnv(trusted)
		if err != nil {
			return err
		}
		log := a.logger(dir, background)
		running, err := daemon.Start(command.Context(), daemon.Config{
			Home: dir, NATSAddr: os.Getenv("LINEAGE_NATS_ADDR"), HTTPAddr: os.Getenv("LINEAGE_HTTP_ADDR"),
			Access: access, Cluster: cluster, Extensions: a.extensions, Log: log,
		})
		if err == nil {
			_, address, _ := strings.Cut(running.Endpoint.NATSURL, "@")
			log.Info("ready", "release", release.Version(), "home", dir, "nats", address)
			err = errors.Join(running.Wait(command.Context()), running.Close())
		} else if command.Context().Err() != nil {
			err = nil // told to stop while it was starting, or waiting for its cluster
		}
		if err == nil {
			log.Info("stopped")
		} else if background {
			log.Error("cannot run", "code", api.CodeOf(err), "error", err)
		}
		return err
	}
	return command
}

func (a *app) logger(dir home.Home, toFile bool) *slog.Logger {
	out := a.stderr
	if toFile {
		out = &lumberjack.Logger{Filename: dir.Log(), MaxSize: 5, MaxBackups: 2}
	}
	if a.json {
		return slog.New(slog.NewJSONHandler(out, nil))
	}
	return slog.New(slog.NewTextHandler(out, nil))
}
