// Package reducer is the kernel under every projection: versioned pure rules over tables.
//
// A [Definition] declares a state made of [Table] and [Index] values, and one [Rule] for each
// version. A [Projection] applies records to it and reports which entities each one changed.
// A row declares its [Facts] once; its digest, its place in a [Head] and the fields named in a
// divergence all follow from that declaration, and none from the Go struct.
//
// Rules must be pure: no clock, randomness, I/O, goroutine or map order. Tables and indexes
// iterate in key order, and times, ids and limits arrive in the record. A row is never changed in
// place, so [Projection.Fork] takes a snapshot in constant time.
//
// The caller owns all I/O. It must make a record durable before it applies it, and must not
// apply and read one projection at the same time.
package reducer
