package daemon

import (
	"cmp"
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/server/web"
)

const defaultHTTPAddr = "127.0.0.1:4738"

func (d *Daemon) startWeb(context.Context) error {
	conn, err := d.broker.Conn(d.local)
	if err != nil {
		return err
	}
	d.onClose(conn.Close)
	listener, err := d.config.listenOnLoopback("LINEAGE_HTTP_ADDR", cmp.Or(d.config.HTTPAddr, defaultHTTPAddr))
	if err != nil {
		return err
	}
	d.Endpoint.HTTPURL = "http://" + listener.Addr().String()
	nodeClient := client.New(conn)
	config := web.Config{
		Node: nodeClient.ForPerson(api.ViaDashboard), Overview: d.node.Overview, Token: web.Token(d.local.Password), Log: d.config.Log,
		Metrics: web.NewMetrics(nodeClient, spool.Spool(d.config.Home.Spool())),
	}
	d.answered = config.Metrics.Answered
	d.inBackground(func(ctx context.Context) { web.Serve(ctx, listener, config) })
	return nil
}
