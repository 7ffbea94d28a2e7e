package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/release"
	"github.com/lineage-node/lineage-node/internal/history/restore"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/migrations"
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
LINEAGE_CLUSTER_ADDR, LINEAGE_CLUSTER_PEERS and LINEAGE_CLUSTER_SECRET. See docs/remote.md and docs/cluster.md.`,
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
		config := daemon.Config{
			Home: dir, NATSAddr: os.Getenv("LINEAGE_NATS_ADDR"), HTTPAddr: os.Getenv("LINEAGE_HTTP_ADDR"),
			Access: access, Cluster: cluster, Extensions: a.extensions, Log: a.logger(a.stderr),
			ManualArchive: os.Getenv("LINEAGE_AUTOARCHIVE") == "0", OwnsProcess: true,
		}
		config.Program, _ = os.Executable() // it only adds a hint to questions
		if background {
			// A node without a log is better than none.
			if config.LogFile, err = daemon.OpenLog(dir); err == nil {
				config.Log = a.logger(config.LogFile)
			}
		}
		slog.SetDefault(config.Log) // a mounted plugin has no other way to the node's log
		err = serve(command.Context(), config)
		if err != nil && background {
			config.Log.Error("cannot run", "code", api.CodeOf(err), "error", err)
		}
		return err
	}
	return command
}

// serve runs a node until a signal stops it, or returns why it could not go on.
func serve(ctx context.Context, config daemon.Config) error {
	// Unhandled, the loss of the log's reader would end the node without a word.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// The kernel also hangs up on a paused process whose starter exits, so only a terminal's counts.
	if term.IsTerminal(int(os.Stderr.Fd())) && !signal.Ignored(syscall.SIGHUP) {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	} else {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	running, err := startNode(ctx, config)
	if err == nil {
		_, address, _ := strings.Cut(running.Endpoint.NATSURL, "@")
		config.Log.Info("ready", "release", release.Version(), "home", config.Home, "nats", address)
		err = running.Wait(ctx)
		err = errors.Join(err, running.Close())
	} else if ctx.Err() != nil {
		err = nil // told to stop while it was starting, or waiting for its cluster
	}
	if err == nil {
		config.Log.Info("stopped", "cause", context.Cause(ctx))
	}
	return err
}

// storeTimeout is the shortest deadline of a request to the store.
const storeTimeout = 5 * time.Second

// startNode tries once more after mending a mixed home, and after a slow failure, since a pause of
// the process uses up any deadline.
func startNode(ctx context.Context, config daemon.Config) (*daemon.Daemon, error) {
	began := time.Now()
	running, err := daemon.Start(ctx, config)
	if errors.Is(err, journal.ErrMixed) {
		if repaired := repairWithoutLoss(ctx, config); repaired {
			return daemon.Start(ctx, config)
		}
	}
	mayPass := api.CodeOf(err) == api.Unavailable && !errors.Is(err, journal.ErrGone) && ctx.Err() == nil
	if mayPass && time.Since(began) >= storeTimeout {
		config.Log.Warn("starting again", "after", err)
		return daemon.Start(ctx, config)
	}
	return running, err
}

// repairWithoutLoss repairs a single node's home if that keeps every record up to its mark.
func repairWithoutLoss(ctx context.Context, config daemon.Config) bool {
	if config.Cluster.Enabled() || journal.ReadMark(config.Home).Sequence == 0 {
		return false
	}
	options := restore.RepairOptions{Rules: migrations.Rules(), DryRun: true}
	result, err := restore.Repair(ctx, config.Home, options)
	if err != nil || result.Lost != nil || result.Bridged != nil || result.Displaced > 0 {
		return false
	}
	options.DryRun = false
	if result, err = restore.Repair(ctx, config.Home, options); err != nil {
		return false
	}
	config.Log.Warn("rebuilt a store that another journal's node had written to", "aside", result.SetAside)
	return true
}

func (a *app) logger(out io.Writer) *slog.Logger {
	if a.json {
		return slog.New(slog.NewJSONHandler(out, nil))
	}
	return slog.New(slog.NewTextHandler(out, nil))
}
