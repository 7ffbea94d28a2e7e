// Package doctor checks an installation from the programs to the journal, and says how to put
// right what it finds.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/base/release"
	"github.com/lineage-node/lineage-node/internal/base/words"
)

// State is how a check came out.
type State string

// The states. Only a failure means that agents are not being served.
const (
	OK      State = "ok"
	Warning State = "warning"
	Failed  State = "failed"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	// Fix is there for every warning and failure.
	Fix string `json:"fix,omitempty"`
}

// stepTimeout bounds each program that is run and each request.
const stepTimeout = 10 * time.Second

// checkup is one run of the checks.
type checkup struct {
	home     home.Home
	remote   bool
	programs setup.Programs
	// registered are the hosts that are set up, in any scope and state.
	registered []setup.Host
	// status is nil while no node has answered.
	status   *api.Status
	findings []Finding
}

// Examine runs every check that can be run. If no node is running, it lets a hook start one.
func Examine(ctx context.Context, dir home.Home) []Finding {
	c := &checkup{home: dir, remote: home.NodeIsRemote()}
	c.checkPrograms(ctx)
	c.checkHosts()
	c.checkNode(ctx)
	c.checkRoundTrip(ctx)
	c.checkSpool(ctx)
	c.checkHeard(ctx)
	c.checkRejections()
	c.checkPlugins()
	c.checkSpace()
	c.checkSize()
	c.checkJournal(ctx)
	c.checkVerifications()
	return c.findings
}

func (c *checkup) report(check string, state State, fix, format string, args ...any) {
	c.findings = append(c.findings, Finding{check, state, fmt.Sprintf(format, args...), fix})
}

func (c *checkup) pass(check, format string, args ...any) { c.report(check, OK, "", format, args...) }

func (c *checkup) checkPrograms(ctx context.Context) {
	const check = "programs"
	programs, err := setup.FindPrograms()
	if err != nil {
		c.report(check, Failed, setup.Install, "%v", err)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	printed, err := exec.CommandContext(ctx, programs.Hook, "--version").Output()
	if err != nil {
		c.report(check, Failed, setup.Install, "%s does not run: %v", programs.Hook, err)
		return
	}
	c.programs = programs
	if version := strings.TrimSpace(string(printed)); version != release.Version() {
		c.report(check, Warning, setup.Install, "%s is %s, and %s is %s", programs.Hook, version, programs.Node, release.Version())
	} else {
		c.pass(check, "%s and %s, %s", programs.Node, programs.Hook, version)
	}
}

// OtherBuild says how the node on this machine differs from this program, or gives "".
func OtherBuild(status api.Status) string {
	version := release.Version()
	if status.Release != version {
		return "the running node is " + status.Release + ", and this program is " + version
	}
	if version != "devel" && !strings.HasSuffix(version, "+dirty") {
		return ""
	}
	// Two builds from a checkout can share a version, so here the file's time decides.
	program, _ := os.Executable() // then there is nothing to compare
	if info, err := os.Stat(program); err == nil && info.ModTime().After(status.StartedAt) && info.ModTime().Before(time.Now()) {
		return "the running node is older than this program, which was built " + words.Relative(info.ModTime(), time.Now())
	}
	return ""
}
