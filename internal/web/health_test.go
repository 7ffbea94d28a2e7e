package web_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/lineage-node/lineage-node/internal/daemon"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func TestARunningNodeIsHealthyAndReady(t *testing.T) {
	node := nodetest.Start(t, daemon.Config{})
	for path, want := range map[string]string{"/healthz": "ok\n", "/readyz": "ready\n"} {
		response, err := http.Get(node.Daemon.Endpoint.HTTPURL + path)
		nodetest.Check(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != http.StatusOK || string(body) != want {
			t.Errorf("%s gave %d %q", path, response.StatusCode, body)
		}
	}
}
