package web

import (
	"encoding/json"
	"net/http"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/server/overview"
)

// publish passes the request on as it is. Decoding it here would drop a blank or misspelt axis,
// which the node must see and refuse.
func (s *server) publish(r *http.Request) (reply api.PublishReply, err error) {
	var request json.RawMessage
	if err = decode(r, &request); err == nil {
		err = s.Node.Request(r.Context(), api.SubjectPublish, request, &reply)
	}
	return reply, err
}

func (s *server) why(r *http.Request) (api.Why, error) {
	m, err := moment(r)
	if err != nil {
		return api.Why{}, err
	}
	return s.Node.Why(r.Context(), api.NoticeRequest{ID: r.PathValue("id"), At: m.At, When: m.When})
}

func (s *server) withdraw(r *http.Request) (api.NoticeReply, error) {
	notice, err := s.Node.Withdraw(r.Context(), api.NoticeRequest{ID: r.PathValue("id")})
	return api.NoticeReply{Notice: notice}, err
}

func (s *server) forecast(r *http.Request) (overview.Forecast, error) {
	var request api.PublishRequest
	if err := decode(r, &request); err != nil {
		return overview.Forecast{}, err
	}
	return s.Overview.Forecast(r.Context(), request)
}

func (s *server) thread(r *http.Request) (overview.Thread, error) {
	m, err := moment(r)
	if err != nil {
		return overview.Thread{}, err
	}
	return s.Overview.Thread(r.Context(), m, r.PathValue("id"))
}

// acknowledge is the user's word that a message has been read.
func (s *server) acknowledge(r *http.Request) (api.NoticeReply, error) {
	notice, err := s.Node.Acknowledge(r.Context(), api.NoticeRequest{ID: r.PathValue("id")})
	return api.NoticeReply{Notice: notice}, err
}
