package query

import (
	"encoding/base64"
	"testing"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
)

// A cursor is refused as the client's fault, or is of this journal's past and is handed back unchanged.
func FuzzWaitCursor(f *testing.F) {
	state := lookup.State{Fold: projections.New(migrations.Rules())}
	state.Journal, state.Position = "j", 9
	f.Add(`{"Journal":"j","Position":7,"Conversation":"a"}`)
	f.Add(`{"Journal":"j","Position":10,"Spawn":{"parent":"r","callId":"c"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, given := range []string{text, base64.RawURLEncoding.EncodeToString([]byte(text))} {
			cursor, err := cursorOf(state, api.WaitRequest{Cursor: given})
			if err != nil {
				if code := api.CodeOf(err); code != api.InvalidInput && code != api.NotFound {
					t.Fatalf("it is refused as %s: %v", code, err)
				}
				continue
			}
			again, err := cursorOf(state, api.WaitRequest{Cursor: cursor.encode()})
			if err != nil || again != cursor || cursor.Journal != "j" || cursor.Position > 9 {
				t.Fatalf("%+v comes back as %+v: %v", cursor, again, err)
			}
		}
	})
}
