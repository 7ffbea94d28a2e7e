// Package broker embeds the NATS server.
//
// The journal's stream lives in an account that only this process can enter. Each user has an
// account of its own that imports the node's subjects and nothing else, so no client can reach
// the stream, or another user's replies, by any subject or reply subject.
package broker

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/lineage-node/lineage-node/api"
)

// LocalUser is the actor of the programs that read the endpoint file.
const LocalUser = "local"

// User may connect and make requests.
type User struct{ Name, Password string }

// Config describes a server.
type Config struct {
	StoreDir string
	// Listen is the address for clients. Without one, only this process can connect.
	Listen *net.TCPAddr
	Users  []User
	Log    *slog.Logger
}

// Broker is a running server.
type Broker struct {
	server *server.Server
	// secret is the password of the node's own two connections. It is never written down.
	secret string
	log    *slog.Logger
}

// Start runs a server and waits until it takes connections.
func Start(c Config) (*Broker, error) {
	b := &Broker{secret: rand.Text(), log: c.Log}
	options, err := b.options(c)
	if err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	if b.server, err = server.NewServer(options); err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	log := &serverLog{log: c.Log, fatal: make(chan error, 1)}
	b.server.SetLogger(log, false, false)
	b.server.Start()
	for deadline := time.Now().Add(time.Minute); len(log.fatal) == 0 && time.Now().Before(deadline); {
		if b.server.ReadyForConnections(time.Millisecond) && len(log.fatal) == 0 {
			return b, nil
		}
	}
	b.Close()
	if len(log.fatal) > 0 {
		return nil, fmt.Errorf("start NATS: %w", <-log.fatal)
	}
	return nil, errors.New("start NATS: not ready after a minute")
}

func (b *Broker) options(c Config) (*server.Options, error) {
	accounts, err := json.Marshal(accountsFor(c.Users, b.secret))
	if err != nil {
		return nil, err
	}
	options := new(server.Options)
	if err := options.ProcessConfigString(unescapeHTML(accounts)); err != nil {
		return nil, err
	}
	options.JetStream, options.StoreDir, options.SyncAlways = true, c.StoreDir, true
	options.NoSigs, options.DisableJetStreamBanner = true, true
	options.MaxPayload = api.MaxRequestBytes
	if options.DontListen = c.Listen == nil; c.Listen != nil {
		options.Host, options.Port = c.Listen.IP.String(), c.Listen.Port
		if options.Port == 0 {
			options.Port = server.RANDOM_PORT
		}
	}
	return options, nil
}

// Addr is where clients connect.
func (b *Broker) Addr() net.Addr { return b.server.Addr() }

// JournalConn connects to the account that holds the stream.
func (b *Broker) JournalConn() (*nats.Conn, error) { return b.Conn(User{journalUser, b.secret}) }

// ServiceConn connects to the account into which users' requests flow.
func (b *Broker) ServiceConn() (*nats.Conn, error) { return b.Conn(User{serviceUser, b.secret}) }

// Conn connects a user without a socket.
func (b *Broker) Conn(user User) (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(b.server), nats.UserInfo(user.Name, user.Password),
		nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond), nats.Timeout(30*time.Second),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { b.log.Warn("nats client", "error", err) }))
}

// Close stops the server and waits until the store is closed.
func (b *Broker) Close() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}
