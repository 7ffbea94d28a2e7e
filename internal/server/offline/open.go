package offline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/textfile"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/history/export"
	"github.com/lineage-node/lineage-node/internal/history/past"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/projections"
)

// Config says how to read a journal.
type Config struct {
	Rules      projections.Rules
	Authorizer api.Authorizer
	// Machine is this one.
	Machine string
	// At and When are those of the requests to come, since the journal is read only once.
	At   uint64
	When string
	// Progress is told each position that has been read.
	Progress func(position uint64)
}

// Now is the time at which the present is judged, or the earlier moment if only that can be given.
func (n *Node) Now() time.Time { return cmp.Or(n.states.present.Now, n.states.earlier.Now).UTC() }

// OfExport reads the export in a file, or in stdin for "-". Its present is the time of its last
// record: nothing is known of what came after, and its answers should not change as it ages.
func OfExport(ctx context.Context, name string, stdin io.Reader, c Config) (*Node, error) {
	now := time.Now()
	moment, err := past.Parse(c.At, c.When, events.TimeOf(now))
	if err != nil {
		return nil, err
	}
	text := stdin
	if name == "-" {
		name = "standard input"
	} else {
		file, err := textfile.Open(name)
		if err != nil {
			return nil, api.Errorf(api.NotFound, "%v", err)
		}
		defer file.Close()
		text = file
	}
	journal, err := export.Open(text, name)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	found, err := past.Read(ctx, journal, c.Rules, moment, c.Progress)
	if err != nil {
		return nil, err
	}
	end := endOf(found)
	s, err := newStates(c, found, moment, end, nil)
	if err != nil {
		return nil, err
	}
	note := fmt.Sprintf("Read from %s, not from a node.", name)
	if end != 0 {
		note += fmt.Sprintf(" Its last record is from %s, at %s", words.Relative(end.UTC(), now), words.Stamp(end.UTC()))
		if moment.Time > end {
			note += ", before the time that was asked for"
		}
		if moment.Time > end || moment == (past.Moment{}) {
			note += "; this is how things stood then"
		}
		note += "."
	}
	return newNode(s, c, note, api.Errorf(api.Unavailable, "this needs a running node, and an export can only be read")), nil
}

// PeekFunc reads a stopped home. It is store.Peek, which takes the NATS server.
type PeekFunc func(context.Context, home.Home, projections.Rules, past.Moment, func(uint64)) (past.States, error)

// OfHome reads a stopped home. Its present is that of a node started now, in which agents have
// gone stale, notices have expired and hosts have exited. Only the spool is left out.
func OfHome(ctx context.Context, dir home.Home, peek PeekFunc, c Config) (*Node, error) {
	now := events.TimeOf(time.Now())
	moment, err := past.Parse(c.At, c.When, now)
	if err != nil {
		return nil, err
	}
	found, err := peek(ctx, dir, c.Rules, moment, c.Progress)
	if err != nil {
		return nil, err
	}
	s, err := newStates(c, found, moment, now, exits(found.End.Fold, c.Machine))
	if err != nil {
		return nil, err
	}
	note := fmt.Sprintf("No node is running, so this is read from %s.", dir)
	if end := endOf(found); end != 0 {
		note += fmt.Sprintf(" It was last written %s, at %s.", words.Relative(end.UTC(), now.UTC()), words.Stamp(end.UTC()))
	} else if found.End.Fold != nil {
		note = fmt.Sprintf("No node is running, and no agent has been heard yet in %s.", dir)
	}
	if spool.Spool(dir.Spool()).Bytes() > 0 {
		note += "\nHooks wait in its spool, and are left out until a node takes them: lineage-node serve"
	}
	return newNode(s, c, note, api.Errorf(api.Unavailable, "no node is running in %s; start one with: lineage-node serve", dir)), nil
}

// endOf is the time of the last record, as far as that is known.
func endOf(found past.States) events.Time {
	if found.End.Fold == nil || found.End.At != 0 {
		return found.End.At
	}
	return lastNews(found.End.Fold)
}
