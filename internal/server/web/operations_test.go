package web_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/server/web"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// probe asks as a supervisor does, without the token.
func probe(t *testing.T, base, path string, status int, lines ...string) string {
	t.Helper()
	got, reply := ask(t, web.Link{Base: base}, "GET "+path, "")
	if got != status {
		t.Errorf("%s gave %d %s", path, got, reply)
	}
	for _, line := range lines {
		if !strings.Contains("\n"+reply, "\n"+line) {
			t.Errorf("%s lacks %q:\n%s", path, line, reply)
		}
	}
	return reply
}

func TestMetricsDescribeTheNode(t *testing.T) {
	began := time.Now() // with a clock that stands still, the node makes no check of its own
	node := nodetest.Start(t, daemon.Config{Now: func() time.Time { return began }})
	base := node.Daemon.Endpoint.HTTPURL
	probe(t, base, "/healthz", http.StatusOK, "ok\n")
	probe(t, base, "/readyz", http.StatusOK, "ready\n")
	probe(t, base, "/metrics", http.StatusOK, `lineage_verification_verdict{verdict="match"} 0`,
		`lineage_check_verdict{check="rules",verdict="unchecked"} 1`)

	node.Session("shop").Spawn("", "a")
	if _, err := node.Hook(t.Context(), "claude", "", []byte("{")); err == nil {
		t.Fatal("a broken hook was taken")
	}
	verified := api.Verification{Verdict: "diverged", At: time.Unix(1000, 0), Records: 7}
	nodetest.Check(t, node.Config.Home.NoteVerification(verified))
	nodetest.Eventually(t, "the hooks are counted", func() bool { // which happens after each reply
		return strings.Contains(probe(t, base, "/metrics", http.StatusOK), `lineage_request_duration_seconds_count{endpoint="hook"} 3`)
	})
	nodetest.Check(t, node.Request(t.Context(), wire.SubjectSeal, struct{}{}, new([]byte))) // so that the position rests
	text := probe(t, base, "/metrics", http.StatusOK,
		"lineage_ready 1\n", "lineage_agents 2\n", "lineage_spool_bytes 0\n",
		`lineage_home_bytes{part="archive"} 0`, "lineage_archive_failing 0\n",
		`lineage_agents_by_activity{activity="working"} 2`, `lineage_agents_by_activity{activity="permission"} 0`, "lineage_agents_needing_user 0\n",
		fmt.Sprintf("lineage_journal_position %d\n", picture(t, node, "").Position),
		`lineage_hooks_total{outcome="folded"} 2`, `lineage_hooks_total{outcome="rejected"} 1`,
		`lineage_requests_total{code="ok",endpoint="hook"} 2`, `lineage_requests_total{code="invalid-input",endpoint="hook"} 1`,
		`lineage_verification_verdict{verdict="diverged"} 1`, "lineage_verification_timestamp_seconds 1000\n", "lineage_verification_records 7\n")
	if !regexp.MustCompile(`\nlineage_home_bytes{part="store"} [1-9]`).MatchString(text) {
		t.Error("the store takes no room")
	}
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("Prometheus's linter says %v %v", problems, err)
	}
	node.Session("other").Send("PermissionRequest", "")
	probe(t, base, "/metrics", http.StatusOK, `lineage_agents_by_activity{activity="permission"} 1`, "lineage_agents_needing_user 1\n")
}

func TestANodeThatDoesNotAnswerIsHealthyButNotReady(t *testing.T) {
	node := nodetest.Start(t, daemon.Config{})
	cutOff := node.Client
	node.Stop()
	waiting := spool.Spool(node.Config.Home.Spool())
	nodetest.Check(t, waiting.Add([]byte("{}")))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	nodetest.Check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go web.Serve(ctx, listener, web.Config{Node: cutOff, Token: "t", Metrics: web.NewMetrics(cutOff, waiting), Log: slog.New(slog.DiscardHandler)})

	base := "http://" + listener.Addr().String()
	probe(t, base, "/healthz", http.StatusOK)
	probe(t, base, "/readyz", http.StatusServiceUnavailable, "not ready: the node did not answer")
	if text := probe(t, base, "/metrics", http.StatusOK, "lineage_ready 0\n", "lineage_spool_bytes 4\n"); strings.Contains(text, "lineage_journal_position") {
		t.Error("an unknown position was reported")
	}
}

func TestEachNodeOfAClusterSpeaksForItself(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for elections")
	}
	nodes := nodetest.StartCluster(t, daemon.Config{})
	nodes[0].Session("shop").Work("")
	for _, node := range nodes {
		probe(t, node.Daemon.Endpoint.HTTPURL, "/readyz", http.StatusOK)
		if agents := picture(t, node, "").Agents; len(agents) != 1 {
			t.Errorf("a node's picture has %v", agents)
		}
	}
	nodes[0].Stop()
	nodes[1].Stop()
	base := nodes[2].Daemon.Endpoint.HTTPURL
	nodetest.Eventually(t, "the last node is not ready", func() bool {
		status, _ := ask(t, web.Link{Base: base}, "GET /readyz", "")
		return status == http.StatusServiceUnavailable
	})
	probe(t, base, "/healthz", http.StatusOK)
	probe(t, base, "/metrics", http.StatusOK, "lineage_ready 0\n")
}
