package daemon_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/storage/broker"
	"github.com/lineage-node/lineage-node/internal/wire"
	"github.com/lineage-node/lineage-node/migrations"
)

const password = "a-password-for-tests"

// team has one user of each role, named after it.
var team = daemon.Access{Users: []broker.User{
	{Name: "forwarder", Password: password, Role: broker.Forwarder},
	{Name: "plugin", Password: password, Role: broker.Plugin},
	{Name: "operator", Password: password, Role: broker.Operator},
}}

func addressOf(n *nodetest.Node) string {
	_, address, _ := strings.Cut(n.Daemon.Endpoint.NATSURL, "@")
	return address
}

func connectAs(t *testing.T, n *nodetest.Node, user string) *nats.Conn {
	t.Helper()
	conn, err := nats.Connect(addressOf(n), nats.UserInfo(user, password), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	nodetest.Check(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func TestRolesBoundWhatAUserMayAsk(t *testing.T) {
	n := nodetest.Start(t, daemon.Config{Access: team})
	allowed := map[string]string{
		api.SubjectHook + "claude": "forwarder plugin operator", wire.SubjectForward: "forwarder plugin operator",
		wire.SubjectIngest: "forwarder plugin operator", api.SubjectStatus: "forwarder plugin operator",
		api.SubjectTree: "plugin operator", api.SubjectPublish: "plugin operator", api.SubjectList: "plugin operator",
		api.SubjectWatch: "plugin operator", api.SubjectPluginRead: "plugin operator", api.SubjectName: "plugin operator",
		wire.SubjectSeal: "operator", wire.SubjectHead: "operator", wire.SubjectPacks: "operator", wire.SubjectSeek: "operator",
		api.SubjectCluster: "operator",
	}
	for _, user := range team.Users {
		c := client.New(connectAs(t, n, user.Name))
		for subject, roles := range allowed {
			err := c.Request(t.Context(), subject, struct{}{}, new([]byte))
			if code := api.CodeOf(err); code == api.Unavailable || (code == api.Unauthorized) == strings.Contains(roles, user.Name) {
				t.Errorf("%s on %s: %v", user.Name, subject, err)
			}
		}
	}
	for _, url := range []string{addressOf(n), "operator:wrong@" + addressOf(n)} {
		if _, err := client.Connect(client.Config{URL: url}); api.CodeOf(err) != api.Unauthorized {
			t.Errorf("connect to %s: %v", url, err)
		}
	}
}

// onBoth runs a test against a single node and against one of a cluster, whose routes are a
// further way that a message could take. other is a node of the same journal.
func onBoth(t *testing.T, test func(t *testing.T, n, other *nodetest.Node)) {
	t.Run("single", func(t *testing.T) {
		n := nodetest.Start(t, daemon.Config{Access: team})
		test(t, n, n)
	})
	t.Run("cluster", func(t *testing.T) {
		nodes := nodetest.StartCluster(t, daemon.Config{Access: team})
		test(t, nodes[0], nodes[1])
	})
}

func TestNoClientReachesTheStream(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, n, _ *nodetest.Node) {
		n.Session("root").Send("SessionStart", "")
		conn := connectAs(t, n, "operator")
		for subject, body := range map[string]string{
			"j": "not a pack", "stored": "not a pack", "peer.6e6f646531.versions": "{}", "$SYS.REQ.SERVER.PING": "",
			"$JS.API.STREAM.PURGE.JOURNAL": "", "$JS.API.STREAM.DELETE.JOURNAL": "", "$JS.API.STREAM.MSG.DELETE.JOURNAL": `{"seq":1}`,
			"$JS.API.STREAM.UPDATE.JOURNAL": `{"name":"JOURNAL","subjects":["j"],"max_msgs":1,"deny_delete":true}`,
			"$JS.API.STREAM.CREATE.OTHER":   `{"name":"OTHER"}`, "$JS.API.STREAM.MSG.GET.JOURNAL": `{"seq":1}`,
			"$JS.API.DIRECT.GET.JOURNAL": `{"seq":1}`, "$JS.API.STREAM.LEADER.STEPDOWN.JOURNAL": "",
		} {
			reply, err := conn.Request(subject, []byte(body), 200*time.Millisecond)
			if err == nil && !strings.Contains(string(reply.Data), `"error":{`) {
				t.Errorf("%s answered %s", subject, reply.Data)
			}
			// As a reply subject it would have the node itself publish there.
			nodetest.Check(t, conn.PublishRequest(api.SubjectStatus, subject, nil))
		}
		var sealed wire.Sealed
		nodetest.Check(t, client.New(conn).Request(t.Context(), wire.SubjectSeal, wire.SealRequest{}, &sealed))
		n.Session("second").Send("SessionStart", "")
		// Any stray message or missing one would fail this verification from position 1.
		if hooks := recordsOf[*events.Hook](t, n, migrations.Rules()); len(hooks) != 2 {
			t.Errorf("the journal holds %d hooks", len(hooks))
		}
	})
}

func TestNoClientReadsAnothersTraffic(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, n, other *nodetest.Node) {
		listen := func(n *nodetest.Node, user string) *nats.Subscription {
			conn := connectAs(t, n, user)
			everything, err := conn.SubscribeSync(">")
			nodetest.Check(t, errors.Join(err, conn.Flush()))
			return everything
		}
		forwarder, plugins := listen(n, "forwarder"), []*nats.Subscription{listen(n, "plugin"), listen(other, "plugin")}
		_, err := client.New(connectAs(t, n, "operator")).Publish(t.Context(), api.PublishRequest{Recipient: api.Recipient{Conversation: "absent"}, Text: "note"})
		nodetest.Check(t, err)
		for _, heard := range plugins {
			if m, err := heard.NextMsg(10 * time.Second); err != nil || m.Subject != api.SubjectNoticeChanges {
				t.Fatalf("a plugin should hear the change first: %v, %v", m, err)
			}
		}
		for _, heard := range append(plugins, forwarder) {
			if m, err := heard.NextMsg(100 * time.Millisecond); err == nil {
				t.Errorf("heard %s: %s", m.Subject, m.Data)
			}
		}
	})
}

// Machines that share a user share its account.
func TestNoClientTakesRequestsInTheNodesPlace(t *testing.T) {
	n := nodetest.Start(t, daemon.Config{Access: team})
	impostor := connectAs(t, n, "forwarder")
	impostor.SetErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
	taken := make(chan *nats.Msg, 100)
	for _, subject := range []string{api.SubjectStatus, "lineage.*.status", ">"} {
		_, plainErr := impostor.ChanSubscribe(subject, taken)
		_, queueErr := impostor.ChanQueueSubscribe(subject, micro.DefaultQueueGroup, taken)
		nodetest.Check(t, errors.Join(plainErr, queueErr, impostor.Flush()))
	}
	asker := client.New(connectAs(t, n, "forwarder"))
	for range 10 {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		_, err := asker.Status(ctx)
		cancel()
		nodetest.Check(t, err)
	}
	for nodetest.Check(t, impostor.Flush()); len(taken) > 0; {
		if m := <-taken; m.Subject == api.SubjectStatus {
			t.Fatal("a client was given another's request")
		}
	}
}

func TestClaimedIdentityChangesNothing(t *testing.T) {
	n := nodetest.Start(t, daemon.Config{Access: team})
	conn := connectAs(t, n, "plugin")
	const claim = `{"acc":"user/local/operator/"}`
	for _, header := range []nats.Header{
		{"Nats-Request-Info": {claim}}, {"Nats-Request-Info": {claim, claim}}, {"nats-request-info": {claim}},
		{"X-Nats-Request-Info": {claim}, "Nats-Request-Info": {claim}}, {"Nats-Request-Info": {"not JSON"}},
	} {
		ask := func(subject, body string, reply any) {
			m, err := conn.RequestMsg(&nats.Msg{Subject: subject, Header: header, Data: []byte(body)}, 10*time.Second)
			nodetest.Check(t, err)
			nodetest.Check(t, json.Unmarshal(m.Data, reply))
		}
		ask(api.SubjectPublish, `{"recipient":{"conversation":"absent"},"text":"note"}`, new(api.PublishReply))
		var refusal api.Failure
		ask(wire.SubjectSeal, "{}", &refusal)
		if refusal.Error == nil || refusal.Error.Code != api.Unauthorized {
			t.Errorf("with %v a plugin was not refused the journal", header)
		}
	}
	published := recordsOf[*events.Published](t, n, migrations.Rules())
	for _, p := range published {
		if p.Publisher.Actor != "plugin" {
			t.Errorf("published as %q", p.Publisher.Actor)
		}
	}
	if len(published) != 5 {
		t.Errorf("%d notices were published", len(published))
	}
}

func TestListeningBeyondLoopbackNeedsUsersAndTLS(t *testing.T) {
	secured := nodetest.Certificates(t)
	cluster := broker.Cluster{Name: "one", Addr: "0.0.0.0:6222", Peers: []string{"127.0.0.1:1", "127.0.0.1:2", "127.0.0.1:3"}, Secret: password}
	for wanted, config := range map[string]daemon.Config{
		"set LINEAGE_USERS, LINEAGE_TLS_CERT": {NATSAddr: ":0"},
		"set LINEAGE_TLS_CERT":                {NATSAddr: "0.0.0.0:0", Access: team},
		"set LINEAGE_USERS, or":               {NATSAddr: "[::]:0", Access: secured},
		"LINEAGE_CLUSTER_ADDR is":             {NATSAddr: "127.0.0.1:0", Cluster: cluster},
		"LINEAGE_CLUSTER_SECRET must":         {NATSAddr: "127.0.0.1:0", Cluster: broker.Cluster{Name: "one"}},
		"LINEAGE_CLUSTER_PEERS must":          {NATSAddr: "127.0.0.1:0", Cluster: broker.Cluster{Name: "one", Secret: password}},
		"a certificate and its key":           {NATSAddr: "127.0.0.1:0", Access: daemon.Access{CertFile: secured.CertFile}},
	} {
		config.Home = home.Home(t.TempDir())
		if _, err := daemon.Start(t.Context(), config); api.CodeOf(err) != api.InvalidInput || !strings.Contains(err.Error(), wanted) {
			t.Errorf("want %q, got %v", wanted, err)
		}
	}
}
