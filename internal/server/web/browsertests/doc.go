// Package browsertests drives the dashboard in Chromium, against a real node, at four widths. They need
// chromium and npm on the PATH, so they run only when asked for:
//
//	go test -tags browser ./internal/server/web/browsertests
package browsertests
