package drawing

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lineage-node/lineage-node/api"
)

const shortID = 8

// ShortIDs gives each conversation the shortest beginning, of at least eight characters, that no
// other of these has. One whose id is its root's, a colon and more is given its two ends. Commands
// take either in place of the id.
func ShortIDs(nodes []api.Node) map[string]string {
	ids := make([]string, len(nodes))
	var scoped []api.Node
	for i, n := range nodes {
		ids[i] = n.Conversation
		if strings.HasPrefix(n.Conversation, n.Root+":") {
			ids[i], scoped = n.Root, append(scoped, n)
		}
	}
	short := beginnings(ids)
	ends, holders := map[string]string{}, map[string]int{}
	for _, n := range scoped {
		own := []rune(n.Conversation[len(n.Root)+1:])
		ends[n.Conversation] = short[n.Root] + ":" + string(own[max(len(own)-shortID, 0):])
		holders[ends[n.Conversation]]++
	}
	for id, both := range ends {
		short[id] = both
		if holders[both] > 1 {
			short[id] = id
		}
	}
	return short
}

func beginnings(ids []string) map[string]string {
	slices.Sort(ids)
	ids = slices.Compact(ids)
	short := make(map[string]string, len(ids))
	for i, id := range ids {
		length := shortID
		for _, neighbour := range []int{i - 1, i + 1} {
			for neighbour >= 0 && neighbour < len(ids) && length < len(id) && strings.HasPrefix(ids[neighbour], id[:length]) {
				length++
			}
		}
		for length < len(id) && !utf8.RuneStart(id[length]) {
			length++
		}
		// An id that is nearly all there is shown whole.
		short[id] = id
		if len(id) > length+4 {
			short[id] = id[:length]
		}
	}
	return short
}
