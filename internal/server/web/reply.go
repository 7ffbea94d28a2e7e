package web

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/server/overview"
)

// maxBodyBytes leaves room for the longest notice with every character escaped.
const maxBodyBytes = 64 << 10

var statusOf = map[api.Code]int{
	api.InvalidInput:        http.StatusBadRequest,
	api.Unauthorized:        http.StatusForbidden,
	api.NotFound:            http.StatusNotFound,
	api.IdempotencyConflict: http.StatusConflict,
	api.LimitExceeded:       http.StatusUnprocessableEntity,
	api.Unavailable:         http.StatusServiceUnavailable,
}

// asJSON serves a function's result as JSON, and its error as the document that NATS would carry.
func asJSON[Reply any](do func(*http.Request) (Reply, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reply, err := do(r); err != nil {
			refuse(w, cmp.Or(statusOf[api.CodeOf(err)], http.StatusInternalServerError), err)
		} else {
			write(w, http.StatusOK, reply)
		}
	})
}

func refuse(w http.ResponseWriter, status int, err error) { write(w, status, api.FailureOf(err)) }

func write(w http.ResponseWriter, status int, document any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(document) // the page may have been closed
}

func decode(r *http.Request, into any) error {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	if len(body) > maxBodyBytes {
		return api.Errorf(api.LimitExceeded, "the request is larger than %d KiB", maxBodyBytes>>10)
	}
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return api.Errorf(api.InvalidInput, "read the request: %v", err)
	}
	return nil
}

// position reads a position of the journal from the query. An absent one is 0.
func position(r *http.Request, name string) (uint64, error) {
	value, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get(name), "0"), 10, 53)
	if err != nil {
		return 0, api.Errorf(api.InvalidInput, "%s must be a position of the journal", name)
	}
	return value, nil
}

// moment reads the parameter at, which is a position, a time or an age.
func moment(r *http.Request) (overview.Moment, error) {
	if at, err := position(r, "at"); err == nil {
		return overview.Moment{At: at}, nil
	}
	when := r.URL.Query().Get("at")
	if _, err := words.ParseMoment(when, time.Now()); err != nil {
		return overview.Moment{}, api.Errorf(api.InvalidInput, "at must be a position of the journal, a time or an age")
	}
	return overview.Moment{When: when}, nil
}
