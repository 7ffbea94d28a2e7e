// Command bench measures lineage-node against baselines taken in the same run, and prints the
// table of docs/performance.md. Run it from a checkout, on an otherwise idle Linux machine:
//
//	go run ./bench [-json] [-records N] [-only hooks,crowd,waiting,verdicts,throughput,journal,memory,scaling,depth,seeking,archiving,dashboard,cluster]
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
)

// row is one line of the table.
type row struct {
	What     string  `json:"what"`
	Measured figure  `json:"measured"`
	Against  string  `json:"against,omitempty"`
	Baseline figure  `json:"baseline,omitzero"`
	Ratio    float64 `json:"ratio,omitempty"`
	// The target bounds the ratio or, in a row without a baseline, the figure.
	AtMost  float64 `json:"atMost,omitempty"`
	AtLeast float64 `json:"atLeast,omitempty"`
	Met     bool    `json:"met"`
}

// run is one run of the command. It stands in for a test, so that it can use the test kit.
type run struct {
	testing.TB
	rounds, records int
	rows            []row
	cleanups        []func()
}

func main() {
	r := new(run)
	asJSON := flag.Bool("json", false, "print JSON")
	only := flag.String("only", "", "the groups of rows to measure, separated by commas")
	flag.IntVar(&r.rounds, "rounds", 600, "samples of each latency")
	flag.IntVar(&r.records, "records", 1_000_000, "records in the long journal; the other inputs scale with it")
	profile := flag.String("cpuprofile", "", "write a profile of this process, in which the throughput and cluster nodes run")
	flag.Parse()
	if *profile != "" {
		file, err := os.Create(*profile)
		r.check(err)
		r.check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	for _, group := range []struct {
		name    string
		measure func()
	}{
		{"hooks", r.hooks}, {"hosts", r.otherHosts}, {"crowd", r.crowd}, {"waiting", r.waiting}, {"verdicts", r.verdicts},
		{"throughput", r.throughput}, {"journal", r.journal}, {"memory", r.memory}, {"scaling", r.scaling},
		{"depth", r.depth}, {"seeking", r.seeking}, {"archiving", r.archiving}, {"dashboard", r.dashboard}, {"cluster", r.cluster},
	} {
		if *only == "" || slices.Contains(strings.Split(*only, ","), group.name) {
			log.Print("measuring ", group.name)
			group.measure()
			r.cleanUp()
		}
	}
	if *asJSON {
		_ = json.NewEncoder(os.Stdout).Encode(r.rows)
	} else {
		r.print()
	}
}

func (r *run) add(line row) {
	bounded := line.Measured.Median
	if line.Against != "" {
		line.Ratio = line.Measured.Median / line.Baseline.Median
		bounded = line.Ratio
	}
	line.Met = bounded >= line.AtLeast && (line.AtMost == 0 || bounded <= line.AtMost)
	r.rows = append(r.rows, line)
}

func (r *run) print() {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "WHAT\tMEDIAN (P99)\tBASELINE\t\tRATIO\tTARGET")
	for _, line := range r.rows {
		var baseline, ratio, target string
		if line.Against != "" {
			baseline, ratio = line.Baseline.String(), fmt.Sprintf("%.2f", line.Ratio)
		}
		if line.AtMost > 0 {
			target = fmt.Sprint("at most ", line.AtMost)
		} else if line.AtLeast > 0 {
			target = fmt.Sprint("at least ", line.AtLeast)
		}
		if !line.Met {
			target += ": missed"
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\n", line.What, line.Measured, line.Against, baseline, ratio, target)
	}
	_ = out.Flush()
}

func (r *run) Helper()                           {}
func (r *run) Cleanup(f func())                  { r.cleanups = append(r.cleanups, f) }
func (r *run) Fatalf(format string, args ...any) { r.Fatal(fmt.Sprintf(format, args...)) }
func (r *run) Errorf(format string, args ...any) { log.Printf(format, args...) }

func (r *run) Fatal(args ...any) {
	r.cleanUp()
	log.Fatal(args...)
}

func (r *run) TempDir() string {
	dir, err := os.MkdirTemp("", "lineage-bench-")
	r.check(err)
	r.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (r *run) check(err error) {
	if err != nil {
		r.Fatal(err)
	}
}

func (r *run) cleanUp() {
	cleanups := r.cleanups
	r.cleanups = nil
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}
