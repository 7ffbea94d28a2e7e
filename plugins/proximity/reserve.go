package proximity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/events"
)

const (
	maxReasonChars = 300
	// These count the patterns of one holder, and of one repository. Each edit is held against them all.
	maxOwnPatterns, maxPatterns = 50, 500

	defaultTerm, maxTerm = "1h", 24 * time.Hour
)

var errTooManyPatterns = api.Errorf(api.LimitExceeded, "an agent may reserve %d patterns; reserve a folder instead", maxOwnPatterns)

// Reservation asks other agents to keep off some files, in every worktree of a repository.
type Reservation struct {
	Repository string    `json:"repository"`
	Pattern    string    `json:"pattern"`
	Holder     string    `json:"holder"`
	Name       string    `json:"name,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	ExpiresAt  time.Time `json:"expiresAt"`
}

// Reservations is the result of the commands reserve and release: all that the caller then holds.
type Reservations struct {
	Reservations []Reservation `json:"reservations"`
}

// String words them for people and models.
func (r Reservations) String() string {
	return list(r.Reservations, "No reservations.", Reservation.line)
}

func (r Reservation) line() string {
	text := fmt.Sprintf("%s is reserved by agent %s until %s", clip(r.Pattern), called(r.Holder, r.Name), r.ExpiresAt.Local().Format("15:04 MST"))
	if r.Reason != "" {
		text += ": " + quote(r.Reason)
	}
	return text
}

func (v *view) named(r reservation) Reservation {
	return Reservation{r.Repository, r.Pattern, r.Holder, v.agent(r.Holder).Name, r.Reason, r.ExpiresAt.UTC()}
}

func (v *view) isInForce(r reservation) bool { return r.ExpiresAt > v.now && !v.stopped(r.Holder) }

func (v *view) inForce(prefix string) []Reservation {
	all := []Reservation{}
	for _, r := range v.reservations.Prefixed(prefix) {
		if v.isInForce(r) {
			all = append(all, v.named(r))
		}
	}
	return all
}

type reserveInput struct {
	Patterns  []string `json:"patterns" jsonschema:"paths from the top of your worktree; * and ? match within a name, ** any folders"`
	Reason    string   `json:"reason,omitempty" jsonschema:"what the others are told"`
	ExpiresIn string   `json:"expiresIn,omitempty" jsonschema:"such as 20m; the default is 1h, the most 1d"`
}

func holderOf(ctx context.Context, r *plugin.Request) (api.Node, error) {
	own, placed := r.Lineage.Get()
	if !placed {
		return api.Node{}, api.Errorf(api.InvalidInput, "a reservation belongs to an agent, and it is not known which is calling; a command takes --as")
	}
	node, _, err := r.Lookup(ctx, own.Conversation)
	return node, err
}

func reserve(ctx context.Context, r *plugin.Request, in reserveInput) (Reservations, error) {
	holder, err := holderOf(ctx, r)
	if err != nil {
		return Reservations{}, err
	}
	wanted, err := draftReservations(holder, in, events.TimeOf(r.StartedAt), resolverOf(ctx, r))
	if err != nil {
		return Reservations{}, err
	}
	q := request{Reservations: wanted}
	err = change(ctx, r, func(u *update) {
		u.endReservations()
		q.Ancestors = u.ancestors(holder.Conversation)
		u.fail(cmp.Or(u.refusal(q), u.checkRoom(q)))
		u.do(step{Reserve: &q})
	})
	if err != nil {
		return Reservations{}, err
	}
	// Another request may have reached the journal first.
	v, err := newView(ctx, r.Scope)
	if err != nil {
		return Reservations{}, err
	}
	if held, _ := v.reservations.Get(wanted[0].key()); held.At < wanted[0].At {
		return Reservations{}, cmp.Or[error](v.refusal(q), api.Errorf(api.RevisionConflict, "another agent was first; try again"))
	}
	return v.heldBy(holder.Conversation)
}

func (v *view) heldBy(conversation string) (Reservations, error) {
	own := slices.DeleteFunc(v.inForce(""), func(r Reservation) bool { return r.Holder != conversation })
	return Reservations{own}, v.err
}

func (v *view) refusal(q request) error {
	if held, taken := v.obstacle(q); taken {
		return api.Errorf(api.RevisionConflict, "nothing was reserved, since %s", v.named(held).line())
	}
	return nil
}

func (v *view) checkRoom(q request) error {
	first := q.Reservations[0]
	added := slices.DeleteFunc(slices.Clone(q.Reservations), func(r reservation) bool {
		_, renews := v.reservations.Get(r.key())
		return renews
	})
	switch {
	case len(rows(v.reservations, join(first.Repository, first.Holder, "")))+len(added) > maxOwnPatterns:
		return errTooManyPatterns
	case len(rows(v.reservations, join(first.Repository, "")))+len(added) > maxPatterns:
		return api.Errorf(api.LimitExceeded, "a repository may have %d reservations", maxPatterns)
	}
	return nil
}

func draftReservations(holder api.Node, in reserveInput, now events.Time, resolve resolver) (wanted []reservation, err error) {
	term, err := plugin.ParseDuration(cmp.Or(in.ExpiresIn, defaultTerm))
	switch {
	case err != nil:
		return nil, api.Errorf(api.InvalidInput, "expiresIn %v", err)
	case term <= 0 || term > maxTerm:
		return nil, api.Errorf(api.InvalidInput, "expiresIn must be more than nothing, and at most 1d")
	case holder.State == api.NodeStopped:
		return nil, api.Errorf(api.InvalidInput, "%s has stopped", called(holder.Conversation, holder.Name))
	case holder.Repository == "":
		return nil, api.Errorf(api.InvalidInput, "%s does not work in a git repository", called(holder.Conversation, holder.Name))
	case len(in.Patterns) == 0:
		return nil, api.Errorf(api.InvalidInput, "name at least one file, folder or pattern")
	case len(in.Patterns) > maxOwnPatterns:
		return nil, errTooManyPatterns
	case utf8.RuneCountInString(in.Reason) > maxReasonChars:
		return nil, api.Errorf(api.LimitExceeded, "the reason is longer than %d characters", maxReasonChars)
	}
	for _, typed := range in.Patterns {
		pattern, err := readPattern(typed, holder.Workspace, resolve)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, reservation{
			Repository: holder.Repository, Pattern: pattern, Holder: holder.Conversation, Machine: holder.Machine, Worktree: holder.Workspace,
			Reason: plugin.Redact(strings.TrimSpace(in.Reason)), At: now, ExpiresAt: now + events.Time(term.Milliseconds()),
		})
	}
	return wanted, nil
}
