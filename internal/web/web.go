// Package web is a node's HTTP side: the health checks, the metrics and the dashboard. It is a
// client of the node like any other, so it can do nothing that the command line cannot.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/lineage-node/lineage-node/api/client"
)

// Config is what a server needs.
type Config struct {
	Node *client.Client
	Log  *slog.Logger
}

type server struct{ Config }

// Serve answers requests until ctx ends, and closes the listener.
func Serve(ctx context.Context, listener net.Listener, config Config) {
	s := &server{config}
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
	return mux
}
