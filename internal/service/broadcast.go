package service

import (
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/node"
)

// broadcast is a watcher like any other, which publishes what it hears.
func (s *Service) broadcast(after uint64) {
	request := api.WatchRequest{Tree: true, Notices: s.Node.Broadcasts(), After: &after, Wait: api.MaxWait.String()}
	for s.closing.Err() == nil {
		reply, err := s.Node.Watch(s.closing, node.Client{}, request)
		if err != nil {
			select {
			case <-s.closing.Done():
			case <-time.After(time.Second):
			}
			continue
		}
		for _, change := range reply.Changes {
			subject := api.SubjectTreeChanges
			if change.Notice != nil {
				subject = api.SubjectNoticeChanges
			}
			if data, err := encode(change); err == nil {
				_ = s.Conn.Publish(subject, data) // a subscriber that must not miss one uses the watch subject
			}
		}
		request.After = &reply.Position
	}
}
