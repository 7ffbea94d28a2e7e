package broker

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/files"
)

const (
	clusterName = "lineage"
	routeUser   = "node"
	// memberFile, in the store's folder, holds the name under which the store belongs to a cluster.
	memberFile = "member"
)

// Cluster makes a server one of [api.ClusterSize]. The zero value leaves it on its own.
type Cluster struct {
	// Name is this node's own, and must last as long as the cluster does.
	Name string
	// Addr is where this node listens for the others.
	Addr string
	// Peers holds the address of every node, this one included.
	Peers  []string
	Secret string
}

// Enabled reports whether anything about a cluster has been set.
func (c Cluster) Enabled() bool { return c.Name+c.Addr+c.Secret != "" || len(c.Peers) > 0 }

// Check refuses settings that are incomplete.
func (c Cluster) Check() error {
	switch distinct := slices.Compact(slices.Sorted(slices.Values(c.Peers))); {
	case !validName.MatchString(c.Name):
		return api.Errorf(api.InvalidInput, "LINEAGE_CLUSTER_NODE must name this node with %s", nameRule)
	case !validSecret.MatchString(c.Secret):
		return api.Errorf(api.InvalidInput, "LINEAGE_CLUSTER_SECRET must be the same on every node, and %s", secretRule)
	case len(c.Peers) != api.ClusterSize || len(distinct) != api.ClusterSize:
		return api.Errorf(api.InvalidInput, "LINEAGE_CLUSTER_PEERS must list the addresses of all %d nodes, this one included", api.ClusterSize)
	}
	for _, address := range append([]string{c.Addr}, c.Peers...) {
		if _, port, err := net.SplitHostPort(address); err != nil || port == "" || port == "0" {
			return api.Errorf(api.InvalidInput, "LINEAGE_CLUSTER_ADDR and LINEAGE_CLUSTER_PEERS take HOST:PORT with a fixed port, not %q", address)
		}
	}
	return nil
}

func (c Cluster) configure(options *server.Options, security *tls.Config) error {
	listen, err := net.ResolveTCPAddr("tcp", c.Addr)
	if err != nil {
		return err
	}
	options.ServerName = c.Name
	options.ReconnectErrorReports = 600 // else a node that is down fills the log, four lines a second
	options.Cluster = server.ClusterOpts{
		Name: clusterName, Host: hostOf(listen), Port: listen.Port, Username: routeUser, Password: c.Secret,
		TLSConfig: security.Clone(), TLSTimeout: tlsTimeoutSeconds, NoAdvertise: true,
		// By default a silent route is given up only after minutes.
		PingInterval: 2 * time.Second, MaxPingsOut: 3,
	}
	for _, peer := range c.Peers {
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats-route", User: url.UserPassword(routeUser, c.Secret), Host: peer})
	}
	return nil
}

// Member names the cluster's node whose replica a store holds. It is empty for a single node's.
func Member(storeDir string) string {
	name, _ := os.ReadFile(filepath.Join(storeDir, memberFile))
	return strings.TrimSpace(string(name))
}

// claim keeps a store to the use that it was made for. A cluster would delete a lone node's stream
// as an orphan, and a replica that is written on its own parts from the others without a sign.
func (c Cluster) claim(storeDir string) error {
	switch member := Member(storeDir); {
	case member == c.Name:
		return nil
	case member != "":
		return api.Errorf(api.InvalidInput, "the store in %s is the replica of the cluster's node %s, and opens only when that node is served", storeDir, member)
	}
	if _, err := os.Stat(filepath.Join(storeDir, server.JetStreamStoreDir)); err == nil {
		return api.Errorf(api.InvalidInput, "the store in %s holds a single node's journal; give a cluster's node a home of its own, into which import --cluster can put an export", storeDir)
	}
	if err := os.MkdirAll(storeDir, 0o700); err != nil {
		return fmt.Errorf("make the store: %w", err)
	}
	return files.Replace(filepath.Join(storeDir, memberFile), []byte(c.Name+"\n"))
}
