package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/app/process"
	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

const restart = "lineage-node stop"

func (c *checkup) askStatus(ctx context.Context) error {
	return process.WithNode(ctx, stepTimeout, func(ctx context.Context, node *client.Client) error {
		status, err := node.Status(ctx)
		if err == nil {
			c.status = &status
		}
		return err
	})
}

func (c *checkup) checkNode(ctx context.Context) {
	const check = "node"
	if !c.remote && store.ReadOnly(c.home) && !journal.InUse(c.home) {
		c.report(check, Failed, "to run one, copy the home and then: chmod -R u+w COPY", "none can run, since %s is read-only", setup.Quote(string(c.home)))
		return
	}
	how := ""
	if !c.remote {
		process.AwaitEndpoint(ctx, c.home)
	}
	err := c.askStatus(ctx)
	if err != nil && c.canStart() {
		how = ", started by a test hook"
		err = c.start(ctx)
		if err != nil {
			c.report(check, Failed, "lineage-node serve", "a hook cannot start it: %v", err)
			return
		}
	}
	switch {
	case err != nil:
		c.report(check, Failed, c.fixForNoAnswer(), "%v", err)
	case !c.status.Ready:
		c.report(check, Failed, restart, "it is not ready: %v", c.status.Problem)
	case !c.remote && OtherBuild(*c.status) != "":
		c.report(check, Warning, restart, "%s", OtherBuild(*c.status))
	default:
		c.pass(check, "ready at position %s%s", words.Number(c.status.Position), how)
	}
}

func (c *checkup) canStart() bool {
	pid, err := process.Find(c.home)
	return pid == 0 && err == nil && !c.remote && c.programs.Hook != "" && os.Getenv("LINEAGE_AUTOSTART") != "0"
}

func (c *checkup) fixForNoAnswer() string {
	switch pid, err := process.Find(c.home); {
	case c.remote:
		return "correct LINEAGE_URL, or unset it to use a node on this machine"
	case err != nil:
		return "run lineage-node doctor from a terminal"
	case pid != 0:
		return restart + " --force"
	}
	return "lineage-node serve"
}

// start lets the forwarder start a node, as the first hook of an agent would.
func (c *checkup) start(ctx context.Context) error {
	earlier, _ := os.ReadFile(c.home.Log()) // there may be none yet
	spool.Spool(c.home.Spool()).NoteReady() // or the forwarder would not even try
	if err := c.sendHook(ctx, c.home); err != nil {
		return err
	}
	var failure error
	pause.Until(ctx, stepTimeout, func() bool {
		log, _ := os.ReadFile(c.home.Log())
		if _, logged, found := bytes.Cut(bytes.TrimPrefix(log, earlier), []byte(`msg="cannot run" `)); found {
			failure = errors.New(strings.TrimSpace(string(logged)))
			return true
		}
		failure = c.askStatus(ctx)
		return failure == nil
	})
	return failure
}

// sendHook runs the forwarder on a hook that makes no agent.
func (c *checkup) sendHook(ctx context.Context, dir home.Home) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	hook := exec.CommandContext(ctx, c.programs.Hook, "--host", hosts.Example.Name)
	// In an agent's shell, the forwarder could take this for a hook that another host has run.
	hook.Env = append(hosts.OutsideAgent(), "LINEAGE_HOME="+string(dir))
	if dir != c.home {
		hook.Env = append(hook.Env, "LINEAGE_AUTOSTART=0")
	}
	hook.Stdin = strings.NewReader(hosts.Probe("doctor-" + hosts.NewEventID()))
	answer, err := hook.Output()
	if err == nil && string(bytes.TrimSpace(answer)) != hosts.Silence {
		err = fmt.Errorf("%s answered %q", c.programs.Hook, answer)
	}
	return err
}

func (c *checkup) checkRoundTrip(ctx context.Context) {
	const check = "round trip"
	if c.status == nil || !c.status.Ready || c.programs.Hook == "" {
		return
	}
	// The client that a hook starts runs outside the agent's project, which must not supply the authority.
	if authority := os.Getenv("LINEAGE_TLS_CA"); os.Getenv("LINEAGE_URL") != "" && authority != "" && !filepath.IsAbs(authority) {
		c.report(check, Failed, "set LINEAGE_TLS_CA to an absolute path", "hooks cannot find the certificate %s, since they run in other folders", authority)
		return
	}
	folded := c.status.Hooks.Folded
	took, err := c.roundTrip(ctx)
	if err == nil {
		err = c.askStatus(ctx)
	}
	switch {
	case err != nil:
		c.report(check, Failed, restart, "%v", err)
	case c.status.Hooks.Folded == folded:
		c.report(check, Failed, restart, "the forwarder answered a hook that the node never folded")
	default:
		c.pass(check, "a hook was journaled and answered in %s", took.Round(100*time.Microsecond))
	}
}

// roundTrip gives the forwarder a home of its own that leads to the same node. The forwarder prints
// the same whether it got an answer or not, but only without one does it spool.
func (c *checkup) roundTrip(ctx context.Context) (time.Duration, error) {
	folder, err := os.MkdirTemp("", "lineage-doctor-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	scratch := home.Home(folder)
	if endpoint, announced := c.home.Endpoint(); announced {
		if err := scratch.WriteEndpoint(endpoint); err != nil {
			return 0, err
		}
	}
	began := time.Now()
	if err := c.sendHook(ctx, scratch); err != nil {
		return 0, err
	}
	if spool.Spool(scratch.Spool()).Bytes() > 0 {
		return 0, fmt.Errorf("the forwarder got no answer from the node within %s", api.HookDeadline)
	}
	return time.Since(began), nil
}

// checkPlugins is silent about those that work.
func (c *checkup) checkPlugins() {
	if c.status == nil {
		return
	}
	for _, plugin := range c.status.Plugins {
		if plugin.Failures > 0 && time.Since(plugin.LastFailedAt) < warnFor {
			c.report("plugin", Warning, "if it goes on, start the node with LINEAGE_PLUGINS_OFF="+plugin.Name, "%s has failed %s, the last %s: %s",
				plugin.Name, words.Count(plugin.Failures, "time"), words.Relative(plugin.LastFailedAt, time.Now()), plugin.LastFailure)
		}
	}
}
