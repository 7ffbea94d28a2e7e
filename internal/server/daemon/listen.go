package daemon

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/storage/broker"
)

const defaultNATSAddr = "127.0.0.1:4737"

func (c *Config) natsAddress() (*net.TCPAddr, error) {
	const setting = "LINEAGE_NATS_ADDR"
	asked, err := c.resolve(setting, cmp.Or(c.NATSAddr, defaultNATSAddr), len(c.Users) > 0)
	// Remote clients read no endpoint file, so for them it is this port or none.
	if err != nil || !asked.IP.IsLoopback() || len(c.Users) > 0 {
		return asked, err
	}
	listener, err := c.listenOnLoopback(setting, asked.String())
	if err != nil {
		return nil, err
	}
	defer listener.Close()                     // the server cannot be handed a listener
	address := *listener.Addr().(*net.TCPAddr) //nolint:errcheck // it is a TCP listener
	if address.Port != asked.Port {            // any will do, so the server takes one that is free by then
		address.Port = 0
	}
	return &address, nil
}

func (c *Config) checkCluster() error {
	if !c.Cluster.Enabled() {
		return nil
	}
	if err := c.Cluster.Check(); err != nil {
		return err
	}
	_, err := c.resolve("LINEAGE_CLUSTER_ADDR", c.Cluster.Addr, true)
	return err
}

// listenOnLoopback takes a free port if the one asked for is in use: the endpoint file tells
// clients where the node is.
func (c *Config) listenOnLoopback(setting, address string) (*net.TCPListener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, api.Errorf(api.InvalidInput, "%s must be HOST:PORT: %v", setting, err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, api.Errorf(api.InvalidInput, "%s is %s, but must be a loopback address", setting, address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil && resolved.Port != 0 {
		c.Log.Warn("taking a free port instead", "setting", setting, "error", err)
		resolved.Port = 0
		return net.ListenTCP("tcp", resolved)
	}
	return listener, err
}

// localUser has a password that lasts across restarts, so that a client can reconnect.
func localUser(dir home.Home) (broker.User, error) {
	file := dir.Path("password")
	stored, err := os.ReadFile(file)
	password := strings.TrimSpace(string(stored))
	if errors.Is(err, fs.ErrNotExist) || err == nil && password == "" {
		password = rand.Text()
		err = files.Replace(file, []byte(password+"\n"))
	}
	if err != nil {
		return broker.User{}, fmt.Errorf("keep the local user's password: %w", err)
	}
	return broker.User{Name: broker.LocalUser, Password: password, Role: broker.Operator}, nil
}
