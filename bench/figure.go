package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// figure is the median of some samples, and their 99th percentile if there are enough.
type figure struct {
	Median float64 `json:"median"`
	P99    float64 `json:"p99,omitempty"`
	Unit   string  `json:"unit"`
}

func (f figure) String() string {
	switch {
	case f.P99 > 0:
		return fmt.Sprintf("%.2f (%.1f) %s", f.Median, f.P99, f.Unit)
	case f.Median < 10:
		return fmt.Sprintf("%.2f %s", f.Median, f.Unit)
	}
	return fmt.Sprintf("%.0f %s", f.Median, f.Unit)
}

// tail is the 99th percentile as a figure of its own, or the median of too few samples.
func (f figure) tail() figure { return figure{Median: cmp.Or(f.P99, f.Median), Unit: f.Unit} }

// sample takes one measurement.
type sample func() float64

// interleave takes the samples in turn, so that all meet the same state of the machine.
func interleave(rounds int, unit string, samples ...sample) []figure {
	values := make([][]float64, len(samples))
	for range rounds {
		for i, take := range samples {
			values[i] = append(values[i], take())
		}
	}
	figures := make([]figure, len(samples))
	for i, taken := range values {
		slices.Sort(taken)
		figures[i] = (figure{Median: taken[rounds/2], Unit: unit})
		if rounds >= 100 {
			figures[i].P99 = taken[rounds*99/100]
		}
	}
	return figures
}

func milliseconds(do func()) float64 {
	began := time.Now()
	do()
	return float64(time.Since(began)) / float64(time.Millisecond)
}
