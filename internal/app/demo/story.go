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
	"github.com/lineage-node/lineage-node/internal/base/pause"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/render/drawing"
	"github.com/lineage-node/lineage-node/internal/render/frame"
	"github.com/lineage-node/lineage-node/internal/wire"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/plugins/proximity"
)

// Story is what happened on the stage. All of it is read from the node's replies.
type Story struct {
	// History counts the hooks that Tree is made of.
	History int      `json:"history"`
	Tree    api.Tree `json:"tree"`
	Notices []Notice `json:"notices"`
	Heard   []Heard  `json:"heard"`
	// Overlaps are the files that two agents came to write, each in a worktree of its own.
	Overlaps []proximity.Overlap `json:"overlaps"`
	// Frame is the text that the first notice's recipient was shown.
	Frame   string      `json:"frame"`
	Records uint64      `json:"records"`
	Verdict api.Verdict `json:"verdict"`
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

// Pace is how many times longer a replay takes than its recording did.
type Pace int

// The paces of a replay.
const (
	AtOnce    Pace = 0
	Watchable Pace = 4
)

// Play folds the first part of the recordings, publishes, replays the rest live, and verifies.
func (s *Stage) Play(ctx context.Context, pace Pace) (story Story, err error) {
	history, later, err := load()
	if err != nil {
		return story, err
	}
	story.History = len(history)
	if err := s.client.Request(ctx, wire.SubjectIngest, wire.Batch{Deliveries: history}, new(wire.Tally)); err != nil {
		return story, err
	}
	if story.Tree, err = s.client.Tree(ctx, api.TreeRequest{}); err != nil {
		return story, err
	}
	if err := s.publish(ctx, &story, pace); err != nil {
		return story, err
	}
	if err := s.replay(ctx, &story, later, pace); err != nil {
		return story, err
	}
	if story.Overlaps, err = proximity.Overlaps(ctx, s.client); err != nil {
		return story, err
	}
	journal, err := source.OfNode(ctx, s.client, true)
	if err != nil {
		return story, err
	}
	report, _ := verify.Run(ctx, journal, verify.Options{Rules: migrations.Rules()})
	story.Records, story.Verdict = report.Records, report.Verdict
	return story, s.Home.NoteVerification(report.Verification(time.Now()))
}

func (s *Stage) publish(ctx context.Context, story *Story, pace Pace) error {
	siblings := slices.DeleteFunc(slices.Clone(story.Tree.Nodes), func(n api.Node) bool { return n.Host != "codex" || n.Depth != 1 })
	if len(siblings) < 2 {
		return errors.New("the recording did not fold into the expected tree")
	}
	one, other := siblings[0], siblings[1]
	for i, request := range []api.PublishRequest{
		{As: other.Conversation, To: one.Conversation, Text: "I am rewriting cart.go; please leave it to me."},
		{As: one.Root, To: "tree", Text: "The schema has changed; rebase before you commit."},
	} {
		pause.For(ctx, time.Duration(pace)*200*time.Millisecond)
		reply, err := s.client.Publish(ctx, request)
		if err != nil {
			return err
		}
		to := [...]string{drawing.Name(one) + " alone", "the whole Codex tree"}[i]
		story.Notices = append(story.Notices, Notice{Name: string(rune('A' + i)), ID: reply.Notice.ID, To: to, Text: request.Text})
	}
	return nil
}

func (s *Stage) replay(ctx context.Context, story *Story, later []wire.Delivery, pace Pace) error {
	began, recordedAt := time.Now(), later[0].Hook.ObservedAt.UTC()
	waiting, short := slices.Clone(story.Tree.Nodes), drawing.ShortIDs(story.Tree.Nodes)
	for _, d := range later {
		var answer struct {
			Output struct {
				Text string `json:"additionalContext"`
			} `json:"hookSpecificOutput"`
		}
		pause.For(ctx, time.Until(began.Add(time.Duration(pace)*d.Hook.ObservedAt.UTC().Sub(recordedAt))))
		d.Hook.ObservedAt = events.TimeOf(time.Now())
		s.cast.Store(d.Hook.Conversation, d.Hook)
		if err := s.client.Request(ctx, wire.SubjectForward, d, &answer); err != nil {
			return err
		}
		var shown []string
		for _, n := range story.Notices {
			if strings.Contains(answer.Output.Text, frame.ShortID(n.ID)) {
				shown = append(shown, n.Name)
			}
		}
		if slices.Contains(shown, story.Notices[0].Name) {
			story.Frame = answer.Output.Text
		}
		i := slices.IndexFunc(waiting, func(n api.Node) bool { return n.Conversation == d.Hook.Conversation })
		if i >= 0 && hosts.Carries(d.Hook) {
			name := short[waiting[i].Conversation] + "  " + drawing.Name(waiting[i])
			story.Heard = append(story.Heard, Heard{name, d.Hook.Host, d.Hook.Event, cmp.Or(strings.Join(shown, " and "), "nothing")})
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
	slices.SortStableFunc(story.Heard, func(a, b Heard) int { return strings.Compare(b.Host, a.Host) })
	return nil
}
