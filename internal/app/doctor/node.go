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
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
)

const restart = "lineage-node stop"

func (e *checkup) askStatus(ctx context.Context) error {
	return process.WithNode(ctx, stepTimeout, func(ctx context.Context, node *client.Client) error {
		status, err := node.Status(ctx)
		if err == nil {
			e.status = &status
		}
		return err
	})
}

func (e *checkup) checkNode(ctx context.Context) {
	const check = "node"
	how := ""
	if !e.remote {
		process.AwaitEndpoint(ctx, e.home)
	}
	err := e.askStatus(ctx)
	if err != nil && e.canStart() {
		err, how = e.start(ctx), ", started by a test hook"
		if err != nil {
			e.report(check, Failed, "lineage-node serve", "a hook cannot start it: %v", err)
			return
		}
	}
	switch {
	case err != nil:
		e.report(check, Failed, e.fixForNoAnswer(), "%v", err)
	case !e.status.Ready:
		e.report(check, Failed, restart, "it is not ready: %v", e.status.Problem)
	case !e.remote && OtherBuild(*e.status) != "":
		e.report(check, Warning, restart, "%s", OtherBuild(*e.status))
	default:
		e.pass(check, "ready at position %s%s", words.Number(e.status.Position), how)
	}
}

func (e *checkup) canStart() bool {
	pid, err := process.Find(e.home)
	return pid == 0 && err == nil && !e.remote && e.programs.Hook != "" && os.Getenv("LINEAGE_AUTOSTART") != "0"
}

func (e *checkup) fixForNoAnswer() string {
	switch pid, err := process.Find(e.home); {
	case e.remote:
		return "correct LINEAGE_URL, or unset it to use a node on this machine"
	case err != nil:
		return "run lineage-node doctor from a terminal"
	case pid != 0:
		return restart + " --force"
	}
	return "lineage-node serve"
}

// start lets the forwarder start a node, as the first hook of an agent would.
func (e *checkup) start(ctx context.Context) error {
	earlier, _ := os.ReadFile(e.home.Log()) // there may be none yet
	spool.Spool(e.home.Spool()).NoteReady() // or the forwarder would not even try
	if err := e.sendHook(ctx, e.home); err != nil {
		return err
	}
	var failure error
	pause.Until(ctx, stepTimeout, func() bool {
		log, _ := os.ReadFile(e.home.Log())
		if _, logged, found := bytes.Cut(bytes.TrimPrefix(log, earlier), []byte(`msg="cannot run" `)); found {
			failure = errors.New(strings.TrimSpace(string(logged)))
			return true
		}
		failure = e.askStatus(ctx)
		return failure == nil
	})
	return failure
}

// sendHook runs the forwarder on a hook that makes no agent.
func (e *checkup) sendHook(ctx context.Context, dir home.Home) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	hook := exec.CommandContext(ctx, e.programs.Hook, "--host", hosts.Example.Name)
	hook.Env = append(os.Environ(), "LINEAGE_HOME="+string(dir))
	if dir != e.home {
		hook.Env = append(hook.Env, "LINEAGE_AUTOSTART=0")
	}
	hook.Stdin = strings.NewReader(hosts.Probe("doctor-" + hosts.NewEventID()))
	answer, err := hook.Output()
	if err == nil && string(bytes.TrimSpace(answer)) != hosts.Silence {
		err = fmt.Errorf("%s answered %q", e.programs.Hook, answer)
	}
	return err
}

func (e *checkup) checkRoundTrip(ctx context.Context) {
	const check = "round trip"
	if e.status == nil || !e.status.Ready || e.programs.Hook == "" {
		return
	}
	// The client that a hook starts runs outside the agent's project, which must not supply the authority.
	if authority := os.Getenv("LINEAGE_TLS_CA"); os.Getenv("LINEAGE_URL") != "" && authority != "" && !filepath.IsAbs(authority) {
		e.report(check, Failed, "set LINEAGE_TLS_CA to an absolute path", "hooks cannot find the certificate %s, since they run in other folders", authority)
		return
	}
	folded := e.status.Hooks.Folded
	took, err := e.roundTrip(ctx)
	if err == nil {
		err = e.askStatus(ctx)
	}
	switch {
	case err != nil:
		e.report(check, Failed, restart, "%v", err)
	case e.status.Hooks.Folded == folded:
		e.report(check, Failed, restart, "the forwarder answered a hook that the node never folded")
	default:
		e.pass(check, "a hook was journaled and answered in %s", took.Round(100*time.Microsecond))
	}
}

// roundTrip gives the forwarder a home of its own that leads to the same node. The forwarder prints
// the same whether it got an answer or not, but only without one does it spool.
func (e *checkup) roundTrip(ctx context.Context) (time.Duration, error) {
	folder, err := os.MkdirTemp("", "lineage-doctor-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	scratch := home.Home(folder)
	if endpoint, announced := e.home.Endpoint(); announced {
		if err := scratch.WriteEndpoint(endpoint); err != nil {
			return 0, err
		}
	}
	began := time.Now()
	if err := e.sendHook(ctx, scratch); err != nil {
		return 0, err
	}
	if spool.Spool(scratch.Spool()).Bytes() > 0 {
		return 0, fmt.Errorf("the forwarder got no answer from the node within %s", api.HookDeadline)
	}
	return time.Since(began), nil
}

// checkPlugins is silent about those that work.
func (e *checkup) checkPlugins() {
	if e.status == nil {
		return
	}
	for _, plugin := range e.status.Plugins {
		if plugin.Failures > 0 && time.Since(plugin.LastFailedAt) < warnFor {
			e.report("plugin", Warning, "if it goes on, start the node with LINEAGE_PLUGINS_OFF="+plugin.Name, "%s has failed %s, the last %s: %s",
				plugin.Name, words.Count(plugin.Failures, "time"), words.Relative(plugin.LastFailedAt, time.Now()), plugin.LastFailure)
		}
	}
}
