// Package web is a node's HTTP side: the health checks, the metrics and the dashboard. It changes
// things only as a client of the node, so it can do nothing that the command line cannot.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/server/overview"
)

// Config is what a server needs.
type Config struct {
	Node     *client.Client
	Overview *overview.Overview
	// Token must come with every request for the dashboard's data.
	Token   string
	Metrics *Metrics
	Log     *slog.Logger
}

type server struct {
	Config
	tickets     tickets
	lastSharing sharingCache
}

// Serve answers requests until ctx ends, and closes the listener.
func Serve(ctx context.Context, listener net.Listener, config Config) {
	s := &server{Config: config}
	running := &http.Server{
		Handler:           s.routes(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		ErrorLog:          slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = running.Close() })()
	if err := running.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		config.Log.Error("the dashboard and the health checks have stopped", "error", err)
	}
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", healthy)
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", s.Metrics.handler())
	mux.Handle("GET /api/picture", s.withToken(asJSON(s.picture)))
	mux.Handle("GET /api/needs", s.withToken(asJSON(s.needs)))
	mux.Handle("GET /api/changes", s.withToken(asJSON(s.changes)))
	mux.Handle("POST /api/name", s.withToken(asJSON(s.name)))
	mux.Handle("POST /api/forecast", s.withToken(asJSON(s.forecast)))
	mux.Handle("POST /api/notices", s.withToken(asJSON(s.publish)))
	mux.Handle("GET /api/notices/{id}/why", s.withToken(asJSON(s.why)))
	mux.Handle("GET /api/notices/{id}/thread", s.withToken(asJSON(s.thread)))
	mux.Handle("POST /api/notices/{id}/ack", s.withToken(asJSON(s.acknowledge)))
	mux.Handle("POST /api/notices/{id}/withdraw", s.withToken(asJSON(s.withdraw)))
	mux.Handle("POST /api/tickets", s.withToken(asJSON(s.issueTicket)))
	mux.Handle("POST /api/token", asJSON(s.redeemTicket))
	mux.HandleFunc("GET /", serveFile)
	return guarded(mux)
}
