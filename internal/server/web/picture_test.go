package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/server/overview"
	"github.com/lineage-node/lineage-node/internal/wire"
)

func TestAPictureWaitsForAChange(t *testing.T) {
	node := nodetest.Start(t, daemon.Config{})
	nodetest.Check(t, node.Request(t.Context(), wire.SubjectSeal, struct{}{}, new([]byte))) // so that no checkpoint is due
	after, sent := picture(t, node, "").Position, make(chan error)
	time.AfterFunc(200*time.Millisecond, func() {
		_, err := node.Publish(t.Context(), api.PublishRequest{To: "someone", Text: "hello"})
		sent <- err
	})
	if p := picture(t, node, fmt.Sprint("after=", after)); len(p.Notices) != 1 {
		t.Errorf("the picture came before the change: %+v", p)
	}
	nodetest.Check(t, <-sent)
}

func TestAPictureLeavesOutWhatEndedLongAgo(t *testing.T) {
	clock := new(nodetest.Clock)
	node := nodetest.Start(t, daemon.Config{Now: clock.Now})
	old := node.Session("old")
	node.Post(api.PublishRequest{To: "old", Text: "finished"})
	old.Work("")
	node.Post(api.PublishRequest{To: "old", Text: "still open"})
	parent := node.Session("parent").Spawn("", "done", "busy")
	clock.Jump(2 * time.Hour)
	parent.Work("busy")

	p := picture(t, node, "within=1h")
	var agents []string
	for _, a := range p.Agents {
		agents = append(agents, a.Conversation)
	}
	slices.Sort(agents) // both may have started in one millisecond
	if got := fmt.Sprint(agents, p.OlderAgents, len(p.Notices), p.OlderNotices); got != "[busy parent] 2 1 1" || p.Notices[0].Text != "still open" {
		t.Errorf("the last hour has %s", got)
	}
	if p = picture(t, node, ""); len(p.Agents) != 4 || len(p.Notices) != 2 {
		t.Errorf("everything is %d agents and %d notices", len(p.Agents), len(p.Notices))
	}
}

func TestAPictureEqualsTheTreeAndTheLedger(t *testing.T) {
	clock := new(nodetest.Clock)
	node := nodetest.Start(t, daemon.Config{Now: clock.Now})
	shop := node.Session("shop")
	for _, step := range []func(){
		func() { shop.Spawn("", "a", "b").Spawn("a", "below") },
		func() { node.Post(api.PublishRequest{As: "shop", To: "tree", Text: "rebase", ExpiresIn: "1h"}) },
		func() { shop.Work("a"); shop.Send("SubagentStop", "b") },
		func() { clock.Jump(20 * time.Minute); shop.Work("below") },
		func() { clock.Jump(20 * time.Minute) },
		func() { clock.Jump(time.Hour) },
		func() { clock.Jump(-70 * time.Minute) },
	} {
		step()
		p := picture(t, node, "")
		tree, err := node.Tree(t.Context(), api.TreeRequest{All: true})
		nodetest.Check(t, err)
		notices, err := node.List(t.Context(), api.ListRequest{})
		nodetest.Check(t, err)
		live := slices.DeleteFunc(slices.Clone(tree.Nodes), func(a api.Node) bool { return a.State != api.NodeLive })
		if !slices.EqualFunc(p.Agents, tree.Nodes, func(a overview.Agent, b api.Node) bool { return a.Node == b }) || p.LiveAgents != len(live) {
			t.Errorf("the picture has %d live of\n%+v\nand the tree\n%+v", p.LiveAgents, p.Agents, tree.Nodes)
		}
		if !slices.EqualFunc(p.Notices, notices, func(a overview.Notice, b api.Notice) bool { return reflect.DeepEqual(a.Notice, b) }) {
			t.Errorf("the picture has\n%+v\nand the ledger\n%+v", p.Notices, notices)
		}
	}
}

func TestALimitLeavesOutNobodyWhoIsNeededOrAskedFor(t *testing.T) {
	clock := new(nodetest.Clock)
	node := nodetest.Start(t, daemon.Config{Now: clock.Now})
	node.Session("waiting").Send("PermissionRequest", "")
	for _, root := range []string{"asked-for", "found", "other", "latest"} {
		clock.Jump(time.Second)
		node.Session(root).Work("")
	}
	p := picture(t, node, "limit=2&agent=asked-for&find=found")
	var listed []string
	for _, a := range p.Agents {
		listed = append(listed, a.Conversation)
	}
	if got := fmt.Sprint(listed, p.OlderAgents, p.LiveAgents, p.FoundAgents); got != "[waiting asked-for found latest] 1 5 1" {
		t.Errorf("the picture has %s", got)
	}
}

func TestTheFilterFindsByWhatItNames(t *testing.T) {
	node := nodetest.Start(t, daemon.Config{})
	shop := node.Session("0123-4567")
	shop.Cwd = "/home/code/shop"
	shop.Spawn("", "Ärger").Send("SubagentStop", "Ärger")
	for filter, want := range map[string]string{
		"code":         "",
		"012":          "",
		"ä":            "[{name task Ärger}]",
		"  TASK  är ":  "[{name task Ärger}]",
		"0123":         "[{id 0123-4567}]",
		"stopped shop": "[{state stopped} {folder shop}]",
		"work":         "[{activity working}]",
		"claude code":  "[{host Claude Code}][{host Claude Code}]",
	} {
		var got string
		for _, a := range picture(t, node, "find="+url.QueryEscape(filter)).Agents {
			if a.Matches != nil {
				got += fmt.Sprint(a.Matches)
			}
		}
		if got != want {
			t.Errorf("%q finds %s, not %s", filter, got, want)
		}
	}
}

func TestAForecastStoresNothing(t *testing.T) {
	node := nodetest.Start(t, daemon.Config{})
	node.Session("shop").Send("Stop", "")
	const request = `{"to": "shop", "text": "hello", "wake": true}`
	var foreseen, told api.PublishReply
	_, reply := ask(t, linkOf(t, node), "POST /api/forecast", request)
	nodetest.Check(t, json.Unmarshal([]byte(reply), &foreseen))
	if stored := picture(t, node, "").Notices; len(stored) > 0 {
		t.Errorf("it stored %v", stored)
	}
	_, reply = ask(t, linkOf(t, node), "POST /api/notices", request)
	nodetest.Check(t, json.Unmarshal([]byte(reply), &told))
	if foreseen.Forecasts[0].Reason != told.Forecasts[0].Reason {
		t.Errorf("it foresaw %+v, and publishing said %+v", foreseen.Forecasts, told.Forecasts)
	}
}

type hidesSecrets struct{}

func (hidesSecrets) Authorize(_ context.Context, a api.Access) (bool, error) {
	return a.Phase != api.PhaseRead || a.Notice.Text != "secret", nil
}

func TestThePageReadsOnlyWhatTheAuthoriserAllows(t *testing.T) {
	node := nodetest.Start(t, daemon.Config{Extensions: daemon.Extensions{Authorizer: hidesSecrets{}}})
	node.Session("shop").Work("")
	open := node.Post(api.PublishRequest{As: "shop", To: api.ToUser, Text: "in the open"})
	secret := node.Post(api.PublishRequest{As: "shop", To: api.ToUser, Text: "secret", ReplyTo: open})
	for _, path := range []string{"picture", "needs", "notices/" + open + "/thread"} {
		if _, reply := ask(t, linkOf(t, node), "GET /api/"+path, ""); strings.Contains(reply, "secret") || !strings.Contains(reply, "in the open") {
			t.Errorf("%s gives %s", path, reply)
		}
	}
	if status, reply := ask(t, linkOf(t, node), "GET /api/notices/"+secret+"/thread", ""); status != 403 {
		t.Errorf("its thread gives %d %s", status, reply)
	}
}
