package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/overview"
)

// changeWait bounds the wait for a change. No record says that an agent has grown stale or that a
// verification has ended, so a page must look again now and then.
const changeWait = 4 * time.Second

// Present is what a page shows of the present even while it is hidden, or looks back.
type Present struct {
	Status api.Status     `json:"status"`
	Needs  overview.Needs `json:"needs"`
}

// Picture is all that the dashboard shows of one moment.
type Picture struct {
	Present
	overview.Listing
	// Sharing is known for the present only. OverlapsProblem says why it is missing there.
	Sharing
	OverlapsProblem string `json:"overlapsProblem,omitempty"`
	// Hosts are those that this release knows.
	Hosts []Host `json:"hosts"`
}

// Host is how the page shows one.
type Host struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Colour string `json:"colour"`
}

var noticeStates = []string{
	api.NoticePending, api.NoticeAttempted, api.NoticeAcknowledged, api.NoticeExpired, api.NoticeWithdrawn, api.NoticeUnavailable,
}

func readListingRequest(r *http.Request) (request overview.Request, err error) {
	query := r.URL.Query()
	request.Find, request.Agent, request.State = strings.TrimSpace(query.Get("find")), query.Get("agent"), query.Get("state")
	if request.State != "" && !slices.Contains(noticeStates, request.State) {
		return request, api.Errorf(api.InvalidInput, "state must be one of %s", strings.Join(noticeStates, ", "))
	}
	if within := query.Get("within"); within != "" {
		request.Within, err = time.ParseDuration(within)
		if err != nil || request.Within <= 0 {
			return request, api.Errorf(api.InvalidInput, "within must be a duration such as 15m or 24h")
		}
	}
	request.Limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), "0"))
	if err != nil || request.Limit < 0 {
		return request, api.Errorf(api.InvalidInput, "limit must be a number of agents")
	}
	request.Moment, err = moment(r)
	return request, cmp.Or(err, lookup.CheckID("find", request.Find))
}

func (s *server) picture(r *http.Request) (p Picture, err error) {
	ctx := r.Context()
	request, requestErr := readListingRequest(r)
	after, afterErr := position(r, "after")
	if err := errors.Join(requestErr, afterErr); err != nil {
		return p, err
	}
	waiting, stop := context.WithTimeout(ctx, changeWait)
	defer stop()
	s.Overview.AwaitChange(waiting, after)
	// The status comes first: a page waits for what follows its position, and so misses nothing.
	if p.Present, err = s.needs(r); err != nil {
		return p, err
	}
	if p.Listing, err = s.Overview.List(ctx, request); err != nil {
		return p, err
	}
	for _, h := range hosts.All() {
		p.Hosts = append(p.Hosts, Host{h.Name, h.Title, h.Colour})
	}
	if request.Moment == (overview.Moment{}) {
		p.Sharing, err = s.sharing(ctx)
		if err != nil {
			p.OverlapsProblem = err.Error()
		}
	}
	return p, nil
}

// needs asks for the status as any client would, so an answer shows that the node serves requests.
func (s *server) needs(r *http.Request) (p Present, err error) {
	if p.Status, err = s.Node.Status(r.Context()); err != nil {
		return p, err
	}
	p.Needs, err = s.Overview.Needs(r.Context())
	return p, err
}
