package web

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/render/view"
)

// Metrics counts requests as they are answered, and reads all else when it is scraped.
type Metrics struct {
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	state     stateCollector
}

// NewMetrics describes a node and its machine's spool.
func NewMetrics(node *client.Client, waiting spool.Spool) *Metrics {
	return &Metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "lineage_requests_total", Help: "Requests answered, by endpoint and error code, or ok.",
		}, []string{"endpoint", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "lineage_request_duration_seconds", Help: "Time from a request's arrival to its reply, waiting included.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 5, 30},
		}, []string{"endpoint"}),
		state: stateCollector{node, waiting},
	}
}

// Answered counts one request.
func (m *Metrics) Answered(endpoint string, code api.Code, took time.Duration) {
	m.requests.WithLabelValues(endpoint, string(cmp.Or(code, "ok"))).Inc()
	m.durations.WithLabelValues(endpoint).Observe(took.Seconds())
}

// handler builds the registry at the first scrape, since most nodes never have one.
func (m *Metrics) handler() http.Handler {
	exporter := sync.OnceValue(func() http.Handler {
		registry := prometheus.NewRegistry()
		registry.MustRegister(m.requests, m.durations, m.state,
			collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { exporter().ServeHTTP(w, r) })
}

type stateCollector struct {
	node  *client.Client
	spool spool.Spool
}

// Describe implements [prometheus.Collector]. It promises no metric, since some may be unknown.
func (stateCollector) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (c stateCollector) Collect(out chan<- prometheus.Metric) {
	emit := emitter(out)
	emit.gauge("spool_bytes", "Size of the hooks that wait in this machine's spool.", float64(c.spool.Bytes()), nil)
	emit.counter("spool_dropped_total", "Hooks that found the spool or its disk full.", float64(c.spool.Dropped()), nil)

	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	status, err := c.node.Status(ctx)
	emit.gauge("ready", "Whether the node can take hooks.", oneIf(status.Ready), nil)
	if err != nil {
		return // a zero would read as a journal that has been emptied
	}
	emit.gauge("build_info", "The running release.", 1, prometheus.Labels{"release": status.Release})
	emit.gauge("journal_position", "Position of the last record folded.", float64(status.Position), nil)
	emit.gauge("agents", "Agents in the head, in any state.", float64(status.Agents), nil)
	emit.gauge("notices", "Notices in the head, in any state.", float64(status.Notices), nil)
	for outcome, count := range map[string]int{"folded": status.Hooks.Folded, "duplicate": status.Hooks.Duplicate, "rejected": status.Hooks.Rejected} {
		emit.counter("hooks_total", "Hooks in the journal, by what became of them.", float64(count), prometheus.Labels{"outcome": outcome})
	}
	for _, p := range status.Plugins {
		emit.counter("plugin_failures_total", "Failures of a mounted plugin since the node started.", float64(p.Failures), prometheus.Labels{"plugin": p.Name})
	}
	emit.disk(status.Disk)
	emit.verification(status.Verification)
	emit.check("chain", status.Checks.Chain)
	emit.check("rules", status.Checks.Rules)
	if tree, err := c.node.Tree(ctx, api.TreeRequest{}); err == nil {
		emit.activities(view.Count(append(tree.Nodes, tree.Unplaced...)))
	}
}

var verdicts = []api.Verdict{api.Match, api.Diverged, api.Unverifiable}

type emitter chan<- prometheus.Metric

func (e emitter) activities(counts view.Counts) {
	for activity, count := range counts.Activities {
		e.gauge("agents_by_activity", "Agents that are live or need the user, by what they are doing.", float64(count), prometheus.Labels{"activity": activity})
	}
	e.gauge("agents_needing_user", "Agents that wait for a person.", float64(counts.NeedsYou), nil)
}

func (e emitter) disk(disk *api.Disk) {
	if disk == nil {
		return
	}
	other := disk.Bytes - disk.StoreBytes - disk.ArchiveBytes
	for part, bytes := range map[string]uint64{"store": disk.StoreBytes, "archive": disk.ArchiveBytes, "other": other} {
		e.gauge("home_bytes", "Room that the node's home takes, by its parts.", float64(bytes), prometheus.Labels{"part": part})
	}
	e.gauge("archive_failing", "1 while the node cannot archive, keep snapshots or delete what it should.", oneIf(disk.Problem != ""), nil)
}

func (e emitter) verification(last *api.Verification) {
	for _, verdict := range verdicts {
		e.gauge("verification_verdict", "1 for a divergence that stands, else for the verdict of the last verification. All are 0 before the first.",
			oneIf(last != nil && last.Verdict == verdict), prometheus.Labels{"verdict": string(verdict)})
	}
	if last != nil {
		e.gauge("verification_timestamp_seconds", "When the last verification was made.", float64(last.At.Unix()), nil)
		e.gauge("verification_records", "Records that the last verification read.", float64(last.Records), nil)
	}
}

func (e emitter) check(kind string, result *api.Verification) {
	const help = "1 for the verdict of each kind of check, which is unchecked until it has been made under this build."
	e.gauge("check_verdict", help, oneIf(result == nil), prometheus.Labels{"check": kind, "verdict": "unchecked"})
	for _, verdict := range verdicts {
		e.gauge("check_verdict", help, oneIf(result != nil && result.Verdict == verdict), prometheus.Labels{"check": kind, "verdict": string(verdict)})
	}
	if result != nil {
		e.gauge("check_timestamp_seconds", "When each kind of check was last made.", float64(result.At.Unix()), prometheus.Labels{"check": kind})
	}
}

func (e emitter) gauge(name, help string, value float64, labels prometheus.Labels) {
	e <- prometheus.MustNewConstMetric(prometheus.NewDesc("lineage_"+name, help, nil, labels), prometheus.GaugeValue, value)
}

func (e emitter) counter(name, help string, value float64, labels prometheus.Labels) {
	e <- prometheus.MustNewConstMetric(prometheus.NewDesc("lineage_"+name, help, nil, labels), prometheus.CounterValue, value)
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
