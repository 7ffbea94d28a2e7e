package web

import (
	"net/http"

	"github.com/lineage-node/lineage-node/api"
)

func (s *server) name(r *http.Request) (api.NodeReply, error) {
	var request api.NameRequest
	if err := decode(r, &request); err != nil {
		return api.NodeReply{}, err
	}
	agent, err := s.Node.Name(r.Context(), request)
	return api.NodeReply{Node: agent}, err
}
