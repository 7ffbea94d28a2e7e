// Package events defines what the journal stores: the record types and their msgpack form.
//
// A record is a map of type, at and data. Field names come from the json tags, which are the
// stored format: a Go field may be renamed, its tag never. A key named "at" or ending in "At"
// holds a [Time]. Absent fields are left out, and decoding fills no defaults, so a new optional
// field leaves every old record as it was. A record with a type or field that this release does
// not know fails to decode with [ErrUnknown]: skipping an unknown axis would widen a delivery.
package events
