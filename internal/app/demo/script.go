package demo

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
)

// Perform is [Stage.Play] for the dashboard. Beside the recordings, scripted agents do what those do not
// hold: they wait for the user, talk, conflict and reserve. Without git they stay away.
func (s *Stage) Perform(ctx context.Context, pace Pace) (Story, error) {
	scripted := make(chan error, 1)
	go func() { scripted <- s.playScript(ctx, pace) }()
	story, err := s.Play(ctx, pace)
	return story, errors.Join(err, <-scripted)
}

func (s *Stage) playScript(ctx context.Context, pace Pace) error {
	if _, err := exec.LookPath("git"); err != nil {
		return nil
	}
	top := filepath.Join(worktree.Real(s.dir), "checkout")
	if err := makeRepository(ctx, top, "tax", "discounts", "orders"); err != nil {
		return err
	}
	script := &scene{Stage: s, ctx: ctx, pace: pace}

	tax := script.root("claude", "tax", top+"-tax")
	discounts := script.root("codex", "discounts", top+"-discounts")
	orders := script.root("cursor", "orders", top+"-orders")
	review := script.root("claude", "review", top).withBell()
	approve := tax.askPermission()
	orders.reserve("db/", "splitting the orders table")
	docs := review.spawn("describe the cart")
	approve()
	tax.edit("src/cart.go", "return total", "return total * 120 / 100")
	docs.edit("README.md", "Adds up a cart.", "Adds up a cart, item by item.")
	docs.send("SubagentStop", events.AgentStop)
	review.send("Stop", events.TurnEnd)
	orders.send("stop", events.TurnEnd, func(h *events.Hook) { h.Ending = events.Failed })

	tests := tax.spawn("update the tests")
	tests.edit("src/cart_test.go", "TODO", "Totals include tax.")
	discounts.edit("src/cart.go", "return total", "return total - total/10")
	tests.askPermission()
	tax.edit("README.md", "in cents.", "in cents, before tax.")

	question := discounts.publish(api.PublishRequest{To: "tax", Text: "We both change Total. Shall I rebase on your branch?", Question: true})
	tax.read()
	tax.publish(api.PublishRequest{ReplyTo: question, Text: "Yes, once my tests have run."})
	discounts.read()
	discounts.publish(api.PublishRequest{To: api.ToUser, Text: "Does a discount apply before or after tax?", Question: true})
	return script.err
}
