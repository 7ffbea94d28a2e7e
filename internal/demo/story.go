package demo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/drawing"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/internal/source"
	"github.com/lineage-node/lineage-node/internal/verify"
	"github.com/lineage-node/lineage-node/migrations"
)

// Story is what happened on the stage. All of it is read from the node's replies.
type Story struct {
	// History counts the hooks that Tree is made of.
	History int      `json:"history"`
	Tree    api.Tree `json:"tree"`
	Notices []Notice `json:"notices"`
	Heard   []Heard  `json:"heard"`
	// Frame is the text that the first notice's recipient was shown.
	Frame   string         `json:"frame"`
	Records uint64         `json:"records"`
	Verdict verify.Verdict `json:"verdict"`
}

// Notice is one that the demo published.
type Notice struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	To   string `json:"to"`
	Text string `json:"text"`
}

// Heard is what an agent was shown on its first hook that can carry a notice.
type Heard struct {
	Agent string `json:"agent"`
	Host  string `json:"host"`
	Event string `json:"event"`
	Shown string `json:"shown"`
}

// Play folds the first part of the recordings, publishes, replays the rest live, and verifies.
func (s *Stage) Play(ctx context.Context) (story Story, err error) {
	history, later, err := load()
	if err != nil {
		return story, err
	}
	story.History = len(history)
	if err := s.client.Request(ctx, api.SubjectIngest, hosts.Batch{Deliveries: history}, new(hosts.Tally)); err != nil {
		return story, err
	}
	if story.Tree, err = s.client.Tree(ctx, api.TreeRequest{}); err != nil {
		return story, err
	}
	if err := s.publish(ctx, &story); err != nil {
		return story, err
	}
	if err := s.replay(ctx, &story, later); err != nil {
		return story, err
	}
	journal, err := source.OfNode(ctx, s.client, true)
	if err != nil {
		return story, err
	}
	report, _ := verify.Run(ctx, journal, verify.Options{Rules: migrations.Rules()})
	story.Records, story.Verdict = report.Records, report.Verdict
	return story, nil
}

func (s *Stage) publish(ctx context.Context, story *Story) error {
	siblings := slices.DeleteFunc(slices.Clone(story.Tree.Nodes), func(n api.Node) bool { return n.Host != "codex" || n.Depth != 1 })
	if len(siblings) < 2 {
		return errors.New("the recording did not fold into the expected tree")
	}
	one, other := siblings[0], siblings[1]
	for i, request := range []api.PublishRequest{
		{As: other.Conversation, To: one.Conversation, Text: "I am rewriting cart.go; please leave it to me."},
		{As: one.Root, To: "tree", Text: "The schema has changed; rebase before you commit."},
	} {
		reply, err := s.client.Publish(ctx, request)
		if err != nil {
			return err
		}
		to := [...]string{one.Label + " alone", "the whole Codex tree"}[i]
		story.Notices = append(story.Notices, Notice{Name: string(rune('A' + i)), ID: reply.Notice.ID, To: to, Text: request.Text})
	}
	return nil
}

func (s *Stage) replay(ctx context.Context, story *Story, later []hosts.Delivery) error {
	waiting, short := slices.Clone(story.Tree.Nodes), drawing.ShortIDs(story.Tree.Nodes)
	for _, d := range later {
		var answer struct {
			Output struct {
				Text string `json:"additionalContext"`
			} `json:"hookSpecificOutput"`
		}
		d.Hook.ObservedAt = events.TimeOf(time.Now())
		if err := s.client.Request(ctx, api.SubjectForward, d, &answer); err != nil {
			return err
		}
		var shown []string
		for _, n := range story.Notices {
			if strings.Contains(answer.Output.Text, n.ID) {
				shown = append(shown, n.Name)
			}
		}
		if slices.Contains(shown, story.Notices[0].Name) {
			story.Frame = answer.Output.Text
		}
		i := slices.IndexFunc(waiting, func(n api.Node) bool { return n.Conversation == d.Hook.Conversation })
		if i >= 0 && hosts.Carries(d.Hook) {
			name := short[waiting[i].Conversation] + "  " + waiting[i].Label
			story.Heard = append(story.Heard, Heard{name, d.Hook.Host, d.Hook.Event, cmp.Or(strings.Join(shown, " and "), "nothing")})
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
	return nil
}
