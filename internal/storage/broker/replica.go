package broker

import "github.com/nats-io/nats-server/v2/server"

// replica describes this server's own copy of the stream. It is empty while there is none.
func (b *Broker) replica() (state server.StreamState) {
	info, err := b.server.Load().Jsz(&server.JSzOptions{Account: journalAccount, Accounts: true, Streams: true})
	if err != nil {
		return state
	}
	for _, account := range info.AccountDetails {
		for _, stream := range account.Streams {
			state = stream.State // the account holds no other
		}
	}
	return state
}

// Last is the sequence of the newest message in this server's own store.
func (b *Broker) Last() uint64 { return b.replica().LastSeq }

// Lost counts the messages that this server's own store knows to be missing before its last one.
// Those up to archived may have been dropped from its front.
// A replica with such a hole still passes for current, may lead, and is never repaired.
func (b *Broker) Lost(archived uint64) (messages uint64) {
	state := b.replica()
	dropped := min(max(state.FirstSeq, 1)-1, archived)
	return state.LastSeq - min(state.LastSeq, dropped+state.Msgs)
}

// Following names the other node that this server's replica takes for its leader. It is empty on
// the leader, and from the moment that the replica hears of an election.
func (b *Broker) Following() (leader string) {
	status := b.server.Load().Raftz(&server.RaftzOptions{AccountFilter: journalAccount})
	for _, group := range (*status)[journalAccount] {
		leader = group.Peers[group.Leader].Name // a node is not its own peer
	}
	return leader
}
