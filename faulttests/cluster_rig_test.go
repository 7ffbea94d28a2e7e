package faulttests

import (
	"crypto/rand"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// service is what the tests take from docker-compose.yml.
type service struct {
	Profiles    []string
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
}

func composeServices(t *testing.T, profile string) map[string]service {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(nodetest.Repository(t), "docker-compose.yml"))
	nodetest.Check(t, err)
	var file struct{ Services map[string]service }
	nodetest.Check(t, yaml.Unmarshal(text, &file))
	maps.DeleteFunc(file.Services, func(_ string, s service) bool { return !slices.Contains(s.Profiles, profile) })
	return file.Services
}

// member is one service of the compose file, run as a process. Only its addresses and its volume
// are replaced.
type member struct {
	*nodetest.Machine
	service
	name       string
	clientAddr string
	client     *client.Client
	process    *nodetest.Process
	// setCutOff parts it from the other nodes, or joins it again. Clients still reach it.
	setCutOff func(bool)
	// enter is the command that runs a program in its network, if it has one of its own.
	enter []string
	// places pairs the compose file's addresses with those that stand in for them.
	places []string
}

// deployment is the services of one profile, and a machine with agents that reach them remotely.
type deployment struct {
	t        *testing.T
	members  []*member
	agents   *nodetest.Machine
	password string
}

func deploy(t *testing.T, profile string) *deployment {
	t.Helper()
	d := prepare(t, profile, onLoopback)
	d.begin()
	return d
}

// onLoopback has the members reach each other through relays.
func onLoopback(t *testing.T, members []*member) {
	routes, cutOff := make([]string, len(members)), make([]atomic.Bool, len(members))
	for i, m := range members {
		m.clientAddr, routes[i], m.setCutOff = hiddenAddress(t), hiddenAddress(t), cutOff[i].Store
	}
	for i, m := range members {
		m.places = []string{"0.0.0.0:4737", m.clientAddr, "0.0.0.0:6222", routes[i]}
		for k, peer := range members {
			m.places = append(m.places, peer.name+":6222", link(t, routes[k], func() bool { return cutOff[i].Load() || cutOff[k].Load() }))
		}
	}
}

// prepare gives a deployment whose nodes have not started yet.
func prepare(t *testing.T, profile string, connect func(*testing.T, []*member)) *deployment {
	t.Helper()
	d, services := &deployment{t: t, agents: nodetest.NewMachine(t), password: rand.Text()}, composeServices(t, profile)
	for _, name := range slices.Sorted(maps.Keys(services)) {
		d.members = append(d.members, &member{Machine: nodetest.NewMachine(t), service: services[name], name: name})
	}
	connect(t, d.members)
	var addresses []string
	dotEnv := map[string]string{"LINEAGE_USERS": "agents:forwarder:" + d.password + ",tests:operator:" + d.password, "LINEAGE_CLUSTER_SECRET": rand.Text()}
	for _, m := range d.members {
		addresses = append(addresses, m.clientAddr)
		local := append([]string{"/data", string(m.Home)}, m.places...)
		for name, value := range m.Environment {
			value = os.Expand(value, func(variable string) string { return dotEnv[strings.TrimSuffix(variable, ":-")] })
			m.Env = append(m.Env, name+"="+strings.NewReplacer(local...).Replace(value))
		}
		t.Cleanup(func() { d.dispose(m) })
	}
	d.agents.Env = append(d.agents.Env, "LINEAGE_URL=nats://agents:"+d.password+"@"+strings.Join(addresses, ","))
	return d
}

// begin starts all nodes for the first time.
func (d *deployment) begin() {
	d.t.Helper()
	d.start(d.members...)
	for _, m := range d.members {
		var err error
		m.client, err = client.Connect(client.Config{URL: "tests:" + d.password + "@" + m.clientAddr})
		nodetest.Check(d.t, err)
		d.t.Cleanup(m.client.Close)
	}
}

// hiddenAddress is on a second loopback address. Nodes tell each other where a peer connected
// from, and would otherwise find a way round the links; this leads them to a port that hangs up.
func hiddenAddress(t *testing.T) string {
	t.Helper()
	_, port, _ := net.SplitHostPort(listen(t, func(conn net.Conn) { conn.Close() }))
	trial, err := net.Listen("tcp", "127.0.0.2:"+port)
	if err != nil {
		t.Skipf("needs a second loopback address: %v", err)
	}
	defer trial.Close()
	return trial.Addr().String()
}

func listen(t *testing.T, serve func(net.Conn)) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	nodetest.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

// link relays to an address. While it is cut nothing passes and nothing closes, as on a dead cable.
func link(t *testing.T, to string, cut func() bool) (address string) {
	t.Helper()
	relay := func(from, to net.Conn) {
		defer to.Close()
		buffer := make([]byte, 32<<10)
		for {
			n, readErr := from.Read(buffer)
			for cut() && t.Context().Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
			if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
				return
			}
		}
	}
	return listen(t, func(near net.Conn) {
		far, err := net.Dial("tcp", to)
		if err != nil {
			near.Close()
			return
		}
		go relay(near, far)
		relay(far, near)
	})
}

// start runs the members side by side, and waits until the health check of each passes.
func (d *deployment) start(members ...*member) {
	d.t.Helper()
	for _, m := range members {
		d.launch(m)
	}
	for _, m := range members {
		d.await(m.name+" is healthy", m.healthy)
	}
}

func (d *deployment) launch(m *member) {
	d.t.Helper()
	m.process = nodetest.StartProcess(d.t, m.command(m.service.Command...))
}

// command prepares lineage-node in the member's network.
func (m *member) command(args ...string) *exec.Cmd {
	command := m.Machine.Command("lineage-node", args...)
	if m.enter != nil {
		command.Path, command.Args = m.enter[0], slices.Concat(m.enter, command.Args)
	}
	return command
}

func (m *member) log() string {
	if m.process == nil {
		return ""
	}
	return m.process.Log()
}

func (m *member) healthy() bool {
	return m.command(m.Healthcheck.Test[2:]...).Run() == nil
}

func (m *member) kill() {
	if m.process != nil {
		m.process.Crash()
	}
}

func (d *deployment) dispose(m *member) {
	m.kill()
	if d.t.Failed() {
		log := m.log()
		d.t.Logf("the end of %s's log:\n%s", m.name, log[max(0, len(log)-3000):])
	}
}

// await allows for several elections.
func (d *deployment) await(what string, holds func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// leader waits until all nodes agree, and returns the leader and the others.
func (d *deployment) leader() (leader *member, others []*member) {
	d.t.Helper()
	var report api.Cluster
	d.await("every node answers", func() bool {
		report = nodetest.Compare(d.t, d.members[0].client)
		return report.Verdict != "unverifiable"
	})
	if report.Verdict != "match" {
		d.t.Fatalf("the nodes differ: %+v", report)
	}
	i := slices.IndexFunc(report.Nodes, func(n api.Member) bool { return n.Leader })
	return d.members[i], slices.Delete(slices.Clone(d.members), i, i+1)
}

// awaitReplicas waits until no replica lacks more than the writes that are on their way.
func (d *deployment) awaitReplicas() {
	d.t.Helper()
	d.await("no replica lags", func() bool {
		report := nodetest.Compare(d.t, d.members[0].client)
		return report.Verdict == "match" && !slices.ContainsFunc(report.Nodes, func(n api.Member) bool { return n.Lag > 10 })
	})
}

// load sends requests to every node, and hooks through forwarders that know all addresses.
func (d *deployment) load() *load {
	on := target{forwarder: forwardersOn(d.agents)}
	for _, m := range d.members {
		on.clients = append(on.clients, m.client)
	}
	l := startLoad(d.t, on)
	l.awaitReplies(100)
	return l
}

// judge checks the history against the journal as one member reads it, and that the others agree.
func (d *deployment) judge(l *load, m *member) {
	d.t.Helper()
	l.awaitReplies(100)
	l.stop()
	later, waiting := d.agents.Session("later"), spool.Spool(d.agents.Home.Spool())
	d.await("a later hook has drained the spool", func() bool {
		later.Work("")
		return waiting.Bytes() == 0
	})
	l.judge(m.client)
	if len(d.members) > 1 {
		d.leader()
	}
}
