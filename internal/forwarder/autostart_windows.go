package forwarder

// withholdInherited has nothing to do where a child gets only the handles that are named for it.
func withholdInherited() {}
