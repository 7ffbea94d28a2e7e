// Package demo replays hooks recorded from the real Claude Code and Codex through a throwaway node.
// For the dashboard it adds a few scripted agents.
package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
)

// Stage is a node in a temporary home, on free ports.
type Stage struct {
	Node *daemon.Daemon
	// Home is the LINEAGE_HOME with which a command reaches that node.
	Home   home.Home
	client *client.Client
	dir    string
	// cast holds the last hook of each agent that has been played live, by conversation.
	cast sync.Map
}

// Start sets the stage.
func Start(ctx context.Context, extensions daemon.Extensions) (_ *Stage, err error) {
	s := new(Stage)
	if s.dir, err = os.MkdirTemp("", "lineage-demo-"); err != nil {
		return nil, err
	}
	s.Home = home.Home(filepath.Join(s.dir, "home"))
	const free = "127.0.0.1:0"
	s.Node, err = daemon.Start(ctx, daemon.Config{Home: s.Home, NATSAddr: free, HTTPAddr: free, Extensions: extensions})
	if err == nil {
		s.client, err = client.Connect(client.Config{Home: string(s.Home)})
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close stops the node and removes its home.
func (s *Stage) Close() (err error) {
	if s.client != nil {
		s.client.Close()
	}
	if s.Node != nil {
		err = s.Node.Close()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
