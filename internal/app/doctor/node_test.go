package doctor

import (
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
)

func TestOnlyRecentPluginFailuresWarn(t *testing.T) {
	e := checkup{status: &api.Status{Plugins: []api.PluginHealth{
		{Name: "sound"},
		{Name: "recovered", Failures: 1, LastFailedAt: time.Now().Add(-2 * warnFor)},
		{Name: "failing", Failures: 2, LastFailedAt: time.Now()},
	}}}
	e.checkPlugins()
	if len(e.findings) != 1 || !strings.HasPrefix(e.findings[0].Detail, "failing has failed 2 times") {
		t.Errorf("found %+v", e.findings)
	}
}

func TestARelativeAuthorityIsNamedAsTheCause(t *testing.T) {
	t.Setenv("LINEAGE_URL", "tls://127.0.0.1:1")
	t.Setenv("LINEAGE_TLS_CA", "ca.pem")
	e := checkup{status: &api.Status{Ready: true}}
	e.programs.Hook = "lineage-hook"
	e.checkRoundTrip(t.Context())
	if len(e.findings) != 1 || e.findings[0].State != Failed || !strings.Contains(e.findings[0].Fix, "LINEAGE_TLS_CA") {
		t.Errorf("found %+v", e.findings)
	}
}
