package daemon

import "context"

func (d *Daemon) startWeb(context.Context) error { return nil }
