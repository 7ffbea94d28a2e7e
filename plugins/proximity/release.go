package proximity

import (
	"context"
	"fmt"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
)

type releaseInput struct {
	Patterns []string `json:"patterns,omitempty" jsonschema:"as you reserved them; without any, all of yours"`
}

func release(ctx context.Context, r *plugin.Request, in releaseInput) (left Reservations, err error) {
	holder, err := holderOf(ctx, r)
	if err != nil {
		return left, err
	}
	if len(in.Patterns) > maxOwnPatterns {
		return left, api.Errorf(api.LimitExceeded, "an agent holds at most %d patterns; name none to release them all", maxOwnPatterns)
	}
	spelled := map[string]string{}
	for _, typed := range in.Patterns {
		spelled[typed], _ = readPattern(typed, holder.Workspace, resolverOf(ctx, r))
	}
	err = change(ctx, r, func(u *update) {
		own := slices.DeleteFunc(rows(u.reservations, ""), func(r reservation) bool { return r.Holder != holder.Conversation })
		ending := own
		if len(in.Patterns) > 0 {
			ending = nil
		}
		for _, typed := range in.Patterns {
			i := slices.IndexFunc(own, func(r reservation) bool {
				return r.Pattern == typed || r.Pattern == spelled[typed] || r.Pattern == spelled[typed]+"/**"
			})
			if i < 0 {
				u.fail(api.Errorf(api.NotFound, "%s has not reserved %.80q", called(holder.Conversation, holder.Name), typed))
				return
			}
			ending = append(ending, own[i])
		}
		for _, r := range ending {
			u.endReservation(r, "has been released")
		}
		left, _ = u.heldBy(holder.Conversation)
	})
	return left, err
}

func (u *update) endReservations() {
	for _, r := range rows(u.reservations, "") {
		switch {
		case u.stopped(r.Holder):
			u.endReservation(r, "has ended with its holder")
		case r.ExpiresAt <= u.now:
			u.tell(r.Holder, fmt.Sprintf("Your reservation of %s has expired.", clip(r.Pattern)))
			u.endReservation(r, "has expired")
		}
	}
}

// endReservation tells those who were turned away.
func (u *update) endReservation(r reservation, how string) {
	told := map[string]bool{}
	for _, t := range u.tries.Prefixed(r.id()) {
		if t.Denied && !told[t.Conversation] {
			told[t.Conversation] = true
			u.tell(t.Conversation, fmt.Sprintf("The reservation of %s by %s %s.", clip(r.Pattern), u.called(r.Holder), how))
		}
	}
	u.do(step{Free: &r})
}
