package pluginlog

import (
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// stream is where one plugin's state stands. Revision 0 is the empty state.
type stream struct {
	Revision uint64
	Version  int
}

func (s *stream) Facts(f *reducer.Facts) {
	f.Position("revision", &s.Revision)
	f.Int("version", &s.Version)
}

// Write is an accepted [events.Plugin] record.
type Write struct {
	Plugin   string
	Revision uint64
	Version  int
	Kind     events.PluginKind
	Body     string
	At       events.Time
	// Digest is the writer's evidence. It is absent if another write came in between.
	Digest int
}

// WriteOf describes a record that was accepted as the given revision.
func WriteOf(p *events.Plugin, revision uint64, at events.Time) Write {
	w := Write{Plugin: p.Plugin, Revision: revision, Version: p.Version, Kind: p.Kind, Body: p.Body, At: at}
	if p.DigestOf == revision {
		w.Digest = int(p.Digest)
	}
	return w
}

// Facts implements [reducer.Row].
func (w *Write) Facts(f *reducer.Facts) {
	f.String("plugin", &w.Plugin)
	f.Position("revision", &w.Revision)
	f.Int("version", &w.Version)
	f.String("kind", (*string)(&w.Kind))
	f.String("body", &w.Body)
	f.Time("at", &w.At)
	f.Int("digest", &w.Digest)
}

type key struct {
	Plugin, Content string
	Revision        uint64
}

func (k *key) Facts(f *reducer.Facts) {
	f.String("plugin", &k.Plugin)
	f.String("content", &k.Content)
	f.Position("revision", &k.Revision)
}
