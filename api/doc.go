// Package api holds the wire types, subjects, error codes and limits of a lineage node. It
// depends on the standard library only. Package client is the typed way to use them.
//
// Requests and replies are JSON. Keys are camelCase, times are RFC 3339 in UTC, and absent values
// are left out. A request with a field that the node does not know is refused, since ignoring
// one could widen a delivery.
package api
