package web

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/api"
)

const (
	// proximity is the plugin whose commands say who has changed which files.
	proximity = "proximity"
	// sharingRest is how many times longer its status is used than it took to make. Making it goes
	// through all claims, so without a rest an open page could keep the node busy.
	sharingRest = 20
	// maxChanges bounds the files listed for one agent.
	maxChanges = 200
)

// Sharing is the part of the plugin's status that the page shows.
type Sharing struct {
	Overlaps     []json.RawMessage `json:"overlaps,omitempty"`
	Reservations []json.RawMessage `json:"reservations,omitempty"`
}

type sharingCache struct {
	sync.Mutex
	Sharing
	until time.Time
}

func (s *server) sharing(ctx context.Context) (Sharing, error) {
	cache := &s.lastSharing
	cache.Lock()
	defer cache.Unlock()
	if began := time.Now(); began.After(cache.until) {
		var printed Sharing
		if err := s.Node.RunCommand(ctx, api.PluginCommand{Plugin: proximity, Command: "status"}, &printed); err != nil {
			return Sharing{}, err
		}
		cache.Sharing, cache.until = printed, time.Now().Add(min(changeWait, sharingRest*time.Since(began)))
	}
	return cache.Sharing, nil
}

// changeList is an agent's newest changes. More counts the others.
type changeList struct {
	Changes []json.RawMessage `json:"changes"`
	More    int               `json:"more"`
}

func (s *server) changes(r *http.Request) (list changeList, err error) {
	command := api.PluginCommand{Plugin: proximity, Command: "changes", Args: []string{r.URL.Query().Get("agent")}}
	if err := s.Node.RunCommand(r.Context(), command, &list); err != nil {
		return list, err
	}
	shown := min(len(list.Changes), maxChanges)
	return changeList{list.Changes[:shown], len(list.Changes) - shown}, nil
}
