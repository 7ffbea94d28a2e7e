package plugin

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
	"github.com/lineage-node/lineage-node/internal/server/redact"
)

// Locate describes a file or folder of the machine on which the plugin runs, as a hook would. It need
// not exist. The top of a worktree has no Path, and what lies outside git has nothing else.
func (s *Scope) Locate(ctx context.Context, name string) (events.Write, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return events.Write{}, err
	}
	name = worktree.Real(worktree.Clean(name, ""))
	w, found := worktree.Find(name, s.Machine)
	if !found {
		return events.Write{Path: name}, nil
	}
	repository := api.Repository{ID: w.Repository}
	if node, asks := s.backend.(repositoryResolver); asks {
		repository, err = node.Repository(ctx, repository)
	}
	return events.Write{Path: strings.TrimPrefix(name[len(w.Top):], "/"), Worktree: w.Top, Repository: repository.ID, Branch: w.Branch}, err
}

// repositoryResolver is a [Backend] that is a running node.
type repositoryResolver interface {
	Repository(context.Context, api.Repository) (api.Repository, error)
}

// Redact takes secrets out of a text, as the node does with a notice. A state's events are stored as they are.
func Redact(text string) string {
	clean, _ := redact.Text(text)
	return clean
}

// ParseDuration reads a length of time as the node's commands do, such as 90s, 2h or 1d.
func ParseDuration(text string) (time.Duration, error) { return words.ParseDuration(text) }
