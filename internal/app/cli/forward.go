package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/nodeurl"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/wire"
)

const (
	// maxStayBehind bounds how long a process stays behind its hook to wait for something.
	maxStayBehind = 20 * time.Second
	readyPoll     = 500 * time.Millisecond

	firstBatchTimeout = 5 * time.Second
	lastBatchTimeout  = 40 * time.Second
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
	urls, urlErr := nodeurl.Split(home.RemoteURL())
	dir, homeErr := home.FromEnv()
	fromForwarder := bufio.NewReader(a.stdin)
	var request wire.Request
	line, readErr := fromForwarder.ReadBytes('\n')
	if err := cmp.Or(urlErr, homeErr, readErr, json.Unmarshal(line, &request)); err != nil {
		return err
	}
	waiting := spool.Spool(dir.Spool())
	node, answer, err := askAnyNode(ctx, urls, request.Delivery)
	if err == nil {
		a.handOver(ctx, node, request, answer, fromForwarder)
	}
	// While forwarders spool at once, only this process can learn that a node is back.
	for deadline := time.Now().Add(maxStayBehind); err != nil && waiting.BackingOff() && time.Now().Before(deadline); {
		time.Sleep(readyPoll)
		node, err = onAnyNode(urls, func(node *client.Client) error { return checkReady(ctx, node) })
	}
	if err != nil {
		return err
	}
	defer node.Close()
	waiting.NoteReady()
	return drainTo(ctx, node, waiting)
}

// askAnyNode returns the hook's answer, and the node that gave it.
func askAnyNode(ctx context.Context, urls []string, delivery wire.Delivery) (node *client.Client, answer []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*api.HookDeadline)
	defer cancel()
	request := wire.Request{Delivery: delivery, Confirms: wire.BySubject}
	node, err = onAnyNode(urls, func(node *client.Client) error {
		return node.Request(ctx, wire.SubjectForward, request, &answer)
	})
	return node, answer, err
}

// handOver gives the forwarder its answer, and tells the node whether the notices in it were printed.
func (a *app) handOver(ctx context.Context, node *client.Client, request wire.Request, answer []byte, fromForwarder io.Reader) {
	_, err := a.stdout.Write(append(answer, '\n'))
	// Of a forwarder that does not confirm, all that is known is whether it was still there.
	printed := err == nil
	if request.Confirms == wire.ByLine {
		// This also lets one that has given up finish with the spool, before that is drained.
		printed = awaitPrinted(fromForwarder)
	}
	if request.Hook == nil || string(answer) == hosts.Silence {
		return
	}
	confirmation := wire.Confirmation{EventID: request.Hook.ID, Printed: printed}
	ctx, cancel := context.WithTimeout(ctx, api.HookDeadline)
	defer cancel()
	_ = node.Request(ctx, wire.SubjectConfirm, confirmation, new(struct{})) // a node that hears nothing gives the notices back
}

func awaitPrinted(fromForwarder io.Reader) bool {
	confirmed := make(chan bool, 1)
	go func() { confirmed <- wire.ReadPrinted(fromForwarder) }()
	select {
	case printed := <-confirmed:
		return printed
	case <-time.After(maxStayBehind):
		return false
	}
}

// drainTo drains until nothing more comes, since other senders leave their share to this one.
func drainTo(ctx context.Context, node *client.Client, waiting spool.Spool) error {
	for {
		sent := false
		err := waiting.Drain(func(deliveries []wire.Delivery) error {
			sent = true
			return sendBatch(ctx, node, deliveries)
		})
		if err != nil || !sent {
			return err
		}
	}
}

// sendBatch asks again with more time. A request that was lost must not keep the spool locked for
// long, but a node may need long to look for the originals of an old backlog.
func sendBatch(ctx context.Context, node *client.Client, deliveries []wire.Delivery) (err error) {
	for timeout := firstBatchTimeout; timeout <= lastBatchTimeout; timeout *= 2 {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		_, err = ingestBatch(attempt, node, deliveries)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			break
		}
	}
	return err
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
