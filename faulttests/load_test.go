package faulttests

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

var (
	long = flag.Bool("long", false, "run the faults many times, and hold hooks to their deadline")
	seed = flag.Uint64("seed", 1, "the seed of the requests and the faults")
)

// rounds is how often a test brings its fault about.
func rounds(short, whenLong int) int {
	if *long {
		return whenLong
	}
	return short
}

// dice gives one of the seed's streams of numbers. Stream 0 is for the schedule of faults.
func dice(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(*seed, stream)) }

// upTo is a span of less than limit.
func upTo(r *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(r.Int64N(int64(limit)))
}

// requester is the part of a client that a load uses.
type requester interface {
	Hook(ctx context.Context, host, eventID string, payload []byte) (api.HookReply, error)
	Publish(ctx context.Context, request api.PublishRequest) (api.PublishReply, error)
	Acknowledge(ctx context.Context, request api.NoticeRequest) (api.Notice, error)
}

// target is what a load runs against.
type target struct {
	// clients must reconnect by themselves. Each request, and each retry, takes one at random.
	clients []requester
	// forwarder prepares a lineage-hook --host claude. Without it all hooks go straight to NATS.
	forwarder func() *exec.Cmd
	// killForwarders has one forwarder in four ended by TERM, INT or KILL while it runs.
	killForwarders bool
	// killsNode says that the node may die while it gives back what such a forwarder spent.
	killsNode bool
	// onlyNotices has every hook go through a forwarder, with a notice just published for it.
	onlyNotices bool
	// maxPause bounds the pause between a session's requests. The default is 4 ms.
	maxPause time.Duration
}

const (
	sessions       = 6
	requestTimeout = time.Second
	maxTries       = 5
)

// load is several agent sessions that send hooks and address notices to one another.
type load struct {
	history
	target
	t       *testing.T
	agents  []agent
	replies atomic.Int64
	// noticeIDs gives the id of each text that the node has accepted.
	noticeIDs sync.Map
	// diskFull is set while a forwarder has nowhere to spool, and so can promise nothing.
	diskFull atomic.Bool
	stop     func()
}

// startLoad plants the sessions' trees, for which the node must be up, and works until stop.
func startLoad(t *testing.T, on target) *load {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	var working sync.WaitGroup
	l := &load{target: on, t: t, stop: func() { cancel(); working.Wait() }}
	t.Cleanup(l.stop)
	var workers []*worker
	for i := range sessions {
		w := &worker{load: l, dice: dice(uint64(i + 1)), session: l.plant(fmt.Sprint("root", i))}
		w.own = l.agents[len(l.agents)-3:]
		w.forwards = on.onlyNotices || on.forwarder != nil && i%3 == 0
		workers = append(workers, w)
	}
	for _, w := range workers {
		working.Go(func() {
			for ctx.Err() == nil {
				w.step()
				time.Sleep(upTo(w.dice, cmp.Or(on.maxPause, 4*time.Millisecond)))
			}
		})
	}
	return l
}

// plant starts a root with a child and a grandchild.
func (l *load) plant(root string) *nodetest.Session {
	session := &nodetest.Session{Root: root, Cwd: "/work/" + root, Deliver: func(p nodetest.Payload) string {
		_, err := l.clients[0].Hook(context.Background(), "claude", "", p.JSON())
		nodetest.Check(l.t, err)
		return ""
	}}
	session.Send("SessionStart", "")
	session.Spawn("", root+"-a").Spawn(root+"-a", root+"-b")
	l.agents = append(l.agents, agent{root, root}, agent{root + "-a", root}, agent{root + "-b", root})
	return session
}

// awaitReplies returns once the node has answered n more requests, so that a fault meets a node
// at work however slow the machine is.
func (l *load) awaitReplies(n int64) {
	l.t.Helper()
	want := l.replies.Load() + n
	for deadline := time.Now().Add(time.Minute); l.replies.Load() < want; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.t.Fatal("the node has not gone back to work within a minute")
		}
	}
}

// worker plays one session.
type worker struct {
	*load
	dice     *rand.Rand
	session  *nodetest.Session
	own      []agent
	forwards bool
	// wakes has its notices ask to wake their recipients.
	wakes   bool
	notices int
	// usual is how long its latest forwarder took that was left to run.
	usual time.Duration
}

func (w *worker) step() {
	speaker := w.own[w.dice.IntN(len(w.own))]
	if w.onlyNotices {
		w.publish(agent{conversation: speaker.conversation}, 1)
	} else if w.dice.IntN(5) == 0 && !w.forwards {
		w.publish(w.anyRecipient(), 1+w.dice.IntN(2))
		return
	}
	name := speaker.conversation
	if name == speaker.root {
		name = ""
	}
	payload := w.session.Call(name, "Read", "{}")
	call := hookCall{call: payload.CallID, speaker: speaker}
	if w.forwards {
		w.forward(&call, payload.JSON())
	} else {
		w.send(&call, payload.JSON())
	}
	note(&w.history, &w.hooks, call)
	if w.onlyNotices {
		return // an acknowledgement would keep a notice from being shown twice
	}
	for _, text := range call.shown {
		if id, known := w.noticeIDs.Load(text); known && w.dice.IntN(3) == 0 {
			w.acknowledge(fmt.Sprint(id), speaker)
		}
	}
}

// try repeats a request while the node is unavailable, and reports whether it succeeded.
func (w *worker) try(request func(context.Context, requester) error) bool {
	for range maxTries {
		ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
		err := request(ctx, w.clients[w.dice.IntN(len(w.clients))])
		cancel()
		if err == nil {
			w.replies.Add(1)
		}
		if api.CodeOf(err) != api.Unavailable {
			return err == nil
		}
		time.Sleep(40 * time.Millisecond)
	}
	return false
}

var noticeText = regexp.MustCompile(`note-root\d+-\d+`)

func (w *worker) send(call *hookCall, payload []byte) {
	call.acknowledged = w.try(func(ctx context.Context, node requester) error {
		reply, err := node.Hook(ctx, "claude", "event-"+call.call, payload)
		call.position, call.shown = reply.Position, noticeText.FindAllString(string(reply.Answer), -1)
		return err
	})
}

// endings are the signals with which hosts end a hook.
var endings = []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGKILL}

func (w *worker) forward(call *hookCall, payload []byte) {
	var answer bytes.Buffer
	command := w.forwarder()
	command.Stdin, command.Stdout = bytes.NewReader(payload), &answer
	began, wasFull := time.Now(), w.diskFull.Load()
	if err := command.Start(); err != nil {
		w.t.Errorf("start a forwarder: %v", err)
		return
	}
	doomed := w.killForwarders && w.dice.IntN(4) == 0
	if doomed {
		time.Sleep(upTo(w.dice, w.usual+time.Millisecond))
		_ = command.Process.Signal(endings[w.dice.IntN(len(endings))]) // it may have ended already
	}
	err := command.Wait()
	full := wasFull || w.diskFull.Load()
	call.took = time.Since(began)
	call.acknowledged = err == nil && !full
	call.ended = doomed && err != nil
	call.mayLose = full || call.ended && w.killsNode
	if !doomed {
		w.usual = call.took
	}
	call.shown = noticeText.FindAllString(answer.String(), -1)
	if !doomed && (err != nil || !bytes.HasPrefix(answer.Bytes(), []byte("{"))) {
		w.t.Errorf("a forwarder broke its host: %v, with the answer %q", err, &answer)
	}
}

// treesUntil is the last of a worker's notices that may be for a tree. Those stay open, and each makes
// every later hook of the tree dearer, so an endless run of them would come to a halt.
const treesUntil = 1000

// anyRecipient is one conversation, or now and then a whole tree.
func (w *worker) anyRecipient() agent {
	to := w.agents[w.dice.IntN(len(w.agents))]
	if w.dice.IntN(4) == 0 && w.notices < treesUntil {
		return agent{root: to.root}
	}
	return agent{conversation: to.conversation}
}

func (w *worker) publish(to agent, budget int) publishCall {
	w.notices++
	call := publishCall{text: fmt.Sprintf("note-%s-%d", w.session.Root, w.notices), to: to, budget: budget, wakes: w.wakes}
	w.try(func(ctx context.Context, node requester) error {
		reply, err := node.Publish(ctx, api.PublishRequest{
			Recipient: api.Recipient{Conversation: call.to.conversation, Root: call.to.root},
			Text:      call.text, RetryBudget: &call.budget, IdempotencyKey: call.text, Wake: call.wakes,
		})
		call.id = reply.Notice.ID
		return err
	})
	note(&w.history, &w.publishes, call)
	if call.id != "" {
		w.noticeIDs.Store(call.text, call.id)
	}
	return call
}

func (w *worker) acknowledge(id string, as agent) {
	if w.try(func(ctx context.Context, node requester) error {
		_, err := node.Acknowledge(ctx, api.NoticeRequest{ID: id, Caller: api.Caller{As: as.conversation}})
		return err
	}) {
		note(&w.history, &w.acks, ackCall{id, as.conversation})
	}
}
