package daemon

import "context"

func (d *Daemon) startAudit(context.Context) error { return nil }
