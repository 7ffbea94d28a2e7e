package client

import (
	"cmp"
	"errors"
	"io/fs"
	"net"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/home"
	"github.com/lineage-node/lineage-node/internal/nodeurl"
)

// Config says which node to reach. The zero value follows the environment.
type Config struct {
	// URL is a list like tls://USER:PASSWORD@one:4737,two:4737, in which an address without a scheme
	// or credentials has those of the one before it. The default is LINEAGE_URL, unless Home is set.
	// LINEAGE_TLS_CA names the nodes' authority, if the system does not trust it.
	URL string
	// Home is the home of a node on this machine. The default is LINEAGE_HOME, else the usual one.
	Home string
	// Options are added to the NATS connection's.
	Options []nats.Option
}

// Connect reaches a node. The connection outlives restarts of the node. It fails with the code
// [api.Unavailable] if no node is running.
func Connect(config Config) (*Client, error) {
	options := []nats.Option{nats.Name("lineage client"), nats.MaxReconnects(-1), nats.ReconnectWait(100 * time.Millisecond), nats.ReconnectBufSize(-1)}
	url := config.URL
	if config.Home == "" {
		url = cmp.Or(url, os.Getenv("LINEAGE_URL"))
	}
	dialer := &localDialer{home: home.Home(config.Home)}
	if url == "" {
		var err error
		if url, err = dialer.url(); err != nil {
			return nil, err
		}
		options = append(options, nats.SetCustomDialer(dialer), nats.SkipHostLookup())
	} else {
		urls, err := nodeurl.Split(url)
		if err != nil {
			return nil, err
		}
		url = strings.Join(urls, ",")
		// A machine that vanishes closes no connection.
		options = append(options, nats.PingInterval(5*time.Second))
		if authority := os.Getenv("LINEAGE_TLS_CA"); authority != "" {
			options = append(options, nats.RootCAs(authority))
		}
	}
	conn, err := nats.Connect(url, append(options, config.Options...)...)
	if err != nil {
		return nil, dialer.explain(err)
	}
	return New(conn), nil
}

// localDialer reads the endpoint file at each attempt, since a restarted node may be elsewhere.
type localDialer struct{ home home.Home }

func (d *localDialer) url() (url string, err error) {
	if d.home == "" {
		if d.home, err = home.FromEnv(); err != nil {
			return "", err
		}
	}
	endpoint, announced := d.home.Endpoint()
	if !announced {
		return "", d.explain(nats.ErrNoServers)
	}
	return endpoint.NATSURL, nil
}

func (d *localDialer) Dial(network, address string) (net.Conn, error) {
	if endpoint, _ := d.home.Endpoint(); endpoint.Socket != "" {
		network, address = "unix", endpoint.Socket
	}
	return net.DialTimeout(network, address, nats.DefaultTimeout)
}

func (d *localDialer) explain(err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return api.Errorf(api.Unavailable, "this process may not open a socket, as inside Codex's sandbox; use the lineage MCP tools instead")
	case errors.Is(err, nats.ErrAuthorization):
		return api.Errorf(api.Unauthorized, "the node refused these credentials")
	case d.home == "":
		return api.Errorf(api.Unavailable, "cannot reach the node: %v", err)
	case errors.Is(err, nats.ErrNoServers) || errors.Is(err, fs.ErrNotExist):
		return api.Errorf(api.Unavailable, "no node is running in %s; start one with: lineage-node serve", d.home)
	}
	return api.Errorf(api.Unavailable, "the node in %s does not answer: %v", d.home, err)
}
