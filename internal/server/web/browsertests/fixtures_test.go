//go:build browser

package browsertests

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/web"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// root is the hook with which one begins a turn.
func root(name, workspace string) events.Hook {
	return events.Hook{Conversation: name, Root: name, Title: name, Workspace: workspace, Kind: events.TurnStart}
}

// child is the hook with which one starts, whose parent its host's files prove.
func child(parent events.Hook, name string) events.Hook {
	origin := &events.Origin{Parent: parent.Conversation, Label: name}
	return events.Hook{Host: parent.Host, Conversation: name, Root: parent.Root, Workspace: parent.Workspace, Kind: events.AgentStart, Origin: origin}
}

// hear folds hooks all at once, a millisecond apart.
func (n *node) hear(all ...events.Hook) {
	n.t.Helper()
	batch := wire.Batcher{Send: func(d []wire.Delivery) error {
		return n.Request(n.t.Context(), wire.SubjectIngest, wire.Batch{Deliveries: d}, new(wire.Tally))
	}}
	first := events.TimeOf(n.clock.Now()) - events.Time(len(all))
	for i, h := range all {
		h.ID, h.Host, h.Event, h.ObservedAt = hosts.NewEventID(), cmp.Or(h.Host, hosts.Example.Name), "AnEvent", first+events.Time(i)
		nodetest.Check(n.t, batch.Add(wire.Delivery{Hook: &h}, 0))
	}
	nodetest.Check(n.t, batch.Flush())
}

func (n *node) notices() []api.Notice {
	n.t.Helper()
	list, err := n.List(n.t.Context(), api.ListRequest{})
	nodetest.Check(n.t, err)
	return list
}

// fault handles a request in the node's place. It may pass it on.
type fault func(w http.ResponseWriter, r *http.Request, node http.Handler)

// line stands between a page and its node, and can go wrong.
type line struct {
	web.Link
	// faults holds one by the end of the path that it applies to.
	faults sync.Map
}

func (n *node) line() *line {
	l := &line{Link: n.link()}
	target, err := url.Parse(l.Base)
	nodetest.Check(n.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f := l.faultAt(r.URL.Path); f != nil {
			f(w, r, proxy)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	n.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	l.Base = server.URL
	return l
}

func (l *line) faultAt(path string) (found fault) {
	for suffix, f := range l.faults.Range {
		if text, _ := suffix.(string); strings.HasSuffix(path, text) {
			found, _ = f.(fault)
		}
	}
	return found
}

func (l *line) spoil(pathSuffix string, f fault) (mend func()) {
	l.faults.Store(pathSuffix, f)
	return func() { l.faults.Delete(pathSuffix) }
}

func drops(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func hangs(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }

func losesTheReply(_ http.ResponseWriter, r *http.Request, node http.Handler) {
	node.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// waitsFor holds requests back until a channel is closed, and then has them meet another fault or none.
func waitsFor(release <-chan struct{}, then fault) fault {
	return func(w http.ResponseWriter, r *http.Request, node http.Handler) {
		select {
		case <-release:
		case <-r.Context().Done():
			return
		}
		if then == nil {
			node.ServeHTTP(w, r)
		} else {
			then(w, r, node)
		}
	}
}
