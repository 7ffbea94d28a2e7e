package broker

import "github.com/nats-io/nats-server/v2/server"

// Lost counts the messages that this server's own store knows to be missing before its last one.
// A replica with such a hole still passes for current, may lead, and is never repaired.
func (b *Broker) Lost() (messages uint64) {
	info, err := b.server.Load().Jsz(&server.JSzOptions{Account: journalAccount, Accounts: true, Streams: true})
	if err != nil {
		return 0
	}
	for _, account := range info.AccountDetails {
		for _, stream := range account.Streams {
			messages += stream.State.LastSeq - stream.State.Msgs
		}
	}
	return messages
}
