package demo

import (
	_ "embed"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/capture"
	"github.com/lineage-node/lineage-node/internal/home"
	"github.com/lineage-node/lineage-node/internal/hosts"
)

var (
	//go:embed claude.ndjson
	claudeRecording string
	//go:embed codex.ndjson
	codexRecording string
)

// recordings gives each recording with the line by which its subagents are all at work.
var recordings = []struct {
	text *string
	busy int
}{{&codexRecording, 15}, {&claudeRecording, 11}}

// load returns the hooks up to that point, moved in time so that they have just happened, and the
// later ones, less those that would end an agent.
func load() (history, later []hosts.Delivery, err error) {
	for _, recording := range recordings {
		reader, err := capture.NewReader(strings.NewReader(*recording.text), home.Machine())
		var all []hosts.Delivery
		for err == nil {
			var row capture.Row
			if row, err = reader.Next(); err == nil {
				all = append(all, row.Delivery)
			}
		}
		if !errors.Is(err, io.EOF) {
			return nil, nil, err
		}
		shift := events.TimeOf(time.Now()) - all[recording.busy-1].Hook.ObservedAt
		for i, d := range all {
			ends := d.Hook.Kind == events.AgentStop || d.Hook.Kind == events.SessionEnd || d.Hook.Child != nil && d.Hook.Child.Completed
			if d.Hook.ObservedAt += shift; i < recording.busy {
				history = append(history, d)
			} else if !ends {
				later = append(later, d)
			}
		}
	}
	return history, later, nil
}
