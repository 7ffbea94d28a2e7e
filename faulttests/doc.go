// Package faulttests runs real nodes and forwarders through faults. It keeps the history of what
// was asked and answered, and holds that history against the journal afterwards.
//
// A run is short by default:
//
//	go test ./faulttests
//	go test ./faulttests -long -v -timeout 90m   # every fault, many times
//	go test ./faulttests -long -v -run 'Ended|Spool'   # only the forwarders' faults
//	go test ./faulttests -seed 7                 # other requests and other moments
//
// The seed fixes the requests and the schedule of faults, but not how processes interleave.
package faulttests
