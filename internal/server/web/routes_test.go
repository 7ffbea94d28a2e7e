package web_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/server/web"
)

func linkOf(t *testing.T, node *nodetest.Node) web.Link {
	t.Helper()
	link, err := web.LinkTo(node.Daemon.Endpoint)
	nodetest.Check(t, err)
	return link
}

// ask makes a request such as "GET /readyz" with the token. Pairs of name and value replace headers.
func ask(t *testing.T, link web.Link, line, body string, headers ...string) (status int, reply string) {
	t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, link.Base+path, strings.NewReader(body))
	nodetest.Check(t, err)
	request.Header.Set("Authorization", "Bearer "+link.Token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	nodetest.Check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	nodetest.Check(t, err)
	return response.StatusCode, string(text)
}

func picture(t *testing.T, node *nodetest.Node, query string) (p web.Picture) {
	t.Helper()
	status, reply := ask(t, linkOf(t, node), "GET /api/picture?"+query, "")
	if err := json.Unmarshal([]byte(reply), &p); err != nil || status != http.StatusOK {
		t.Fatalf("the picture is %d %s", status, reply)
	}
	return p
}

func TestOnlyOurOwnPageWithTheTokenIsServed(t *testing.T) {
	node := nodetest.Start(t, daemon.Config{})
	link := linkOf(t, node)
	const notice = `{"recipient": {"conversation": "a"}, "text": "hello"}`
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Authorization", "", 401},
		{"Authorization", "Bearer ", 401},
		{"Authorization", "Bearer " + web.Token("another password"), 401},
		{"Host", "example.com", 403},
		{"Host", "127.0.0.1.example.com", 403},
		{"Host", "localhost.example.com:4738", 403},
		{"Origin", "https://example.com", 403},
		{"Origin", "http://127.0.0.1:1", 403},
		{"Origin", "null", 403},
	} {
		for _, line := range []string{
			"GET /api/picture", "GET /api/needs", "GET /api/changes", "POST /api/name", "POST /api/forecast", "POST /api/notices",
			"GET /api/notices/n/why", "GET /api/notices/n/thread", "POST /api/notices/n/ack", "POST /api/notices/n/withdraw", "POST /api/tickets",
		} {
			if status, _ := ask(t, link, line, notice, c.header, c.value); status != c.want {
				t.Errorf("%s with %s %q gave %d, not %d", line, c.header, c.value, status, c.want)
			}
		}
	}
	if stored := picture(t, node, "").Notices; len(stored) > 0 {
		t.Errorf("a refused request stored %v", stored)
	}
	for _, headers := range [][]string{{"Origin", link.Base}, {"Host", "localhost:9000", "Origin", "http://localhost:9000"}, {"Host", "[::1]:4738"}} {
		if status, reply := ask(t, link, "POST /api/notices", notice, headers...); status != http.StatusOK {
			t.Errorf("%v gave %d %s", headers, status, reply)
		}
	}
}

func TestBadRequestsAreRefusedWithAReason(t *testing.T) {
	link := linkOf(t, nodetest.Start(t, daemon.Config{}))
	for _, c := range []struct {
		line, body string
		status     int
		reason     string
	}{
		{"GET /api/picture?at=-1", "", 400, "at must be a position"},
		{"GET /api/picture?after=x", "", 400, "after must be a position"},
		{"GET /api/picture?within=soon", "", 400, "within must be a duration"},
		{"GET /api/picture?limit=-1", "", 400, "limit must be a number"},
		{"GET /api/picture?state=lost", "", 400, "state must be one of"},
		{"GET /api/picture?find=" + strings.Repeat("x", 600), "", 422, "find is longer"},
		{"GET /api/notices/n-0/thread", "", 404, "not-found"},
		{"POST /api/notices/n-0/ack", "", 404, "not-found"},
		{"GET /api/changes?agent=a", "", 404, "switched off"},
		{"POST /api/name", `{"agent": "nobody", "name": "x"}`, 404, "not-found"},
		{"POST /api/forecast", `{"text": "x"}`, 400, "names no axis"},
		{"GET /api/picture?at=999", "", 404, "the journal ends"},
		{"GET /api/notices/n-0/why", "", 404, "not-found"},
		{"POST /api/notices", "", 400, "invalid-input"},
		{"POST /api/notices", `{"text": "x"}`, 400, "names no axis"},
		{"POST /api/notices", `{"text": "x", "recipient": {"host": "claude", "conversaton": "a"}}`, 400, "conversaton"},
		{"POST /api/notices", `{"text": "x", "recipient": {"host": "claude", "conversation": ""}}`, 400, "is blank"},
		{"POST /api/notices", strings.Repeat(" ", 1<<17), 422, "larger than"},
		{"POST /api/token", `{}`, 403, "used or too old"},
		{"GET /js", "", 404, "not found"},
		{"DELETE /healthz", "", 405, "Not Allowed"},
	} {
		if status, reply := ask(t, link, c.line, c.body); status != c.status || !strings.Contains(reply, c.reason) {
			t.Errorf("%s %.80s gave %d %s", c.line, c.body, status, reply)
		}
	}
}

func TestANoticeFromTheDashboardSaysSo(t *testing.T) {
	node := nodetest.Start(t, daemon.Config{})
	s := node.Session("r")
	s.Work("")
	ask(t, linkOf(t, node), "POST /api/notices", `{"text": "x", "recipient": {"conversation": "r"}}`)
	if shown := s.Work(""); !strings.Contains(shown, "from the dashboard (likely the user, but not verified)") {
		t.Errorf("the agent reads %s", shown)
	}
}
