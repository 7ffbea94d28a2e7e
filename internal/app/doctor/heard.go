package doctor

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"golang.org/x/mod/semver"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/app/setup"
	"github.com/lineage-node/lineage-node/internal/base/words"
)

// checkHeard adds the node's word on each host that is set up. Settings can only show that its hooks
// should run, and this that they do.
func (c *checkup) checkHeard(ctx context.Context) {
	if c.status == nil {
		return
	}
	// The spool may have been taken since the last answer. An older node does not know of hosts.
	if err := c.askStatus(ctx); err != nil || c.status.Hosts == nil {
		return
	}
	for _, host := range c.registered {
		var health api.HostHealth
		if i := slices.IndexFunc(c.status.Hosts, func(h api.HostHealth) bool { return h.Name == host.Name }); i >= 0 {
			health = c.status.Hosts[i]
		}
		heard := "; the node has no hook from it"
		if !health.LastHeardAt.IsZero() {
			heard = "; last heard " + words.Relative(health.LastHeardAt, time.Now())
		}
		first := slices.IndexFunc(c.findings, func(f Finding) bool { return f.Check == host.Name })
		c.findings[first].Detail += heard
		if time.Since(health.LastRejectedAt) < warnFor {
			c.checkVersion(ctx, host, health)
		}
	}
}

// checkVersion is for a host whose hooks are being rejected. Hosts are released every few days, and
// most newer ones work, so the version alone is no cause for a warning.
func (c *checkup) checkVersion(ctx context.Context, host setup.Host, health api.HostHealth) {
	if host.Tested == "" {
		return
	}
	if version := versionOf(ctx, host.Program()); semver.Compare("v"+version, "v"+host.Tested) > 0 {
		c.report("host version", Warning, "upgrade lineage-node, or go back to "+host.Title+" "+host.Tested,
			"%s %s is newer than the tested %s, and the node has rejected %s of it",
			host.Title, version, host.Tested, words.Count(health.Rejected, "hook"))
	}
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// versionOf gives "" for a program that is missing, or does not say.
func versionOf(ctx context.Context, program string) string {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, "--version")
	command.WaitDelay = time.Second // a launcher's child may keep the pipe open
	printed, _ := command.Output()
	return string(versionNumber.Find(printed))
}
