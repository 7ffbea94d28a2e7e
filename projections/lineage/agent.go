package lineage

import (
	"cmp"
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// Resolution says how an agent's parent is known.
type Resolution string

// The resolutions. The first three are exact; the others are guesses that evidence may undo.
const (
	// Native is a root, which has no parent.
	Native Resolution = "native"
	// Transcript comes from the host's own file about the agent.
	Transcript Resolution = "transcript"
	// Confirmed means that the host named the child in a hook of its parent.
	Confirmed Resolution = "confirmed"
	// Registry means that only one parent had a spawn open.
	Registry Resolution = "registry"
	// Inferred means that only one announced child had yet to speak.
	Inferred Resolution = "inferred"
)

func (r Resolution) exact() bool { return r == Native || r == Transcript || r == Confirmed }

// Agent is one conversation.
type Agent struct {
	Conversation string
	// Placed is set once Root and Depth are known. An unplaced agent may already have a Root
	// that its host named, or a Parent that is itself unplaced.
	Placed bool
	Root   string
	Parent string
	Depth  int
	// Edge says how Parent is known.
	Edge Resolution
	// StatedDepth comes from evidence. It places an agent whose parent was never seen.
	StatedDepth int

	// SpawnCall is the parent's call that started it. SpawnGuessed means that it may have been
	// another call of the same parent.
	SpawnCall    string
	SpawnGuessed bool
	// AddressedCall is the call of Parent whose notices are this agent's. It is never a guess.
	AddressedCall string
	// Handle is the id under which the host announced it before it spoke.
	Handle   string
	Path     string
	Parallel bool

	Host, Machine, Session, Generation   string
	Type, Name                           string
	Workspace, Repository, Branch, Scope string

	// Since is the position of the first record that told of it.
	Since uint64
	// Spoke is set by its own first hook.
	Spoke                            bool
	StartedAt, LastSeenAt, StoppedAt events.Time

	// UniqueName is what people and models call it. It is made from GivenName, else from the
	// host's Title, else from [Agent.Label]. Name is only a subagent's label.
	UniqueName, GivenName, Title string

	Presence
}

// Presence is what an agent is doing, and in which process. It begins anew when a stopped agent
// is revived.
type Presence struct {
	// Activity is absent where it is unknown, and once the agent has stopped without failing.
	Activity      Activity
	ActivitySince events.Time
	// LastTurn says how the last turn ended. It is absent during a turn, and before the first.
	LastTurn TurnResult
	// activityToldAt and callEndedAt are the times against which a hook is out of order. The end
	// of a call is kept apart, since it may come after the end of its turn.
	activityToldAt, callEndedAt events.Time
	// headless is what its own hooks said. [Tree.Headless] also asks its root.
	headless bool

	// process is the key of its host's process, for as long as that is known to run.
	process string
	// displaced marks a root whose process has gone on to another conversation.
	displaced bool
	// stoppedByExit means that StoppedAt is only when the exit was noticed.
	stoppedByExit bool
}

// Facts implements [reducer.Row].
func (a *Agent) Facts(f *reducer.Facts) {
	f.String("conversation", &a.Conversation)
	f.Bool("placed", &a.Placed)
	f.String("root", &a.Root)
	f.String("parent", &a.Parent)
	f.Int("depth", &a.Depth)
	f.String("edge", (*string)(&a.Edge))
	f.Int("statedDepth", &a.StatedDepth)
	f.String("spawnCall", &a.SpawnCall)
	f.Bool("spawnGuessed", &a.SpawnGuessed)
	f.String("addressedCall", &a.AddressedCall)
	f.String("handle", &a.Handle)
	f.String("path", &a.Path)
	f.Bool("parallel", &a.Parallel)
	f.String("host", &a.Host)
	f.String("machine", &a.Machine)
	f.String("session", &a.Session)
	f.String("generation", &a.Generation)
	f.String("type", &a.Type)
	f.String("name", &a.Name)
	f.String("workspace", &a.Workspace)
	f.String("repository", &a.Repository)
	f.String("branch", &a.Branch)
	f.String("scope", &a.Scope)
	f.Position("since", &a.Since)
	f.Bool("spoke", &a.Spoke)
	f.Time("startedAt", &a.StartedAt)
	f.Time("lastSeenAt", &a.LastSeenAt)
	f.Time("stoppedAt", &a.StoppedAt)
	f.String("uniqueName", &a.UniqueName)
	f.String("givenName", &a.GivenName)
	f.String("title", &a.Title)
	f.String("activity", (*string)(&a.Activity))
	f.Time("activityBeganAt", &a.ActivitySince)
	f.String("lastTurn", (*string)(&a.LastTurn))
	f.Time("activityToldAt", &a.activityToldAt)
	f.Time("callEndedAt", &a.callEndedAt)
	f.Bool("headless", &a.headless)
	f.String("process", &a.process)
	f.Bool("displaced", &a.displaced)
	f.Bool("stoppedByExit", &a.stoppedByExit)
}

// IsRoot reports whether the agent heads a tree.
func (a *Agent) IsRoot() bool { return a.Edge == Native }

// Label tells agents apart for people: a subagent's name, or a root's folder and branch.
func (a *Agent) Label() string {
	if !a.IsRoot() {
		return a.Name
	}
	folder := a.Workspace[strings.LastIndexByte(a.Workspace, '/')+1:]
	if a.Branch == "" {
		return folder
	}
	return folder + "@" + a.Branch
}

// Principal gives every axis that the tree holds for the agent.
func (a *Agent) Principal() events.Principal {
	p := events.Principal{Host: a.Host, Session: a.Session, Workspace: a.Workspace, Machine: a.Machine}
	if a.Placed {
		p.Lineage = &events.Lineage{Conversation: a.Conversation, Root: a.Root}
	}
	if a.Placed && a.AddressedCall != "" {
		p.Spawn = &events.Spawn{Parent: a.Parent, CallID: a.AddressedCall}
	}
	return p
}

func (a *Agent) stopped() bool { return a.StoppedAt != 0 }

// announced reports whether the agent still stands under its handle, not having spoken.
func (a *Agent) announced() bool { return a.Handle != "" && a.Handle == a.Conversation }

// Project is the agent's repository, else its workspace on its machine. It is "" if it has neither.
func (a *Agent) Project() string {
	if a.Repository != "" || a.Workspace == "" {
		return a.Repository
	}
	return pair(a.Machine, a.Workspace)
}

// mentioned is a new agent that h tells of, assumed to work where the speaker does, and to have
// stopped if the speaker's process has exited.
func mentioned(conversation string, h hook) Agent {
	return Agent{
		Conversation: conversation, Root: h.Root, Host: h.Host, Machine: h.Machine, Session: h.Session,
		Workspace: h.Workspace, Repository: h.Repository, Branch: h.Branch, Scope: h.Scope,
		Since: h.position, StartedAt: h.ObservedAt, LastSeenAt: h.ObservedAt,
		StoppedAt: h.exitedAt, Presence: Presence{stoppedByExit: h.exitedAt != 0},
	}
}

// noteSpeaker records that the speaker of h has been heard.
func (t *Tree) noteSpeaker(h hook, a Agent, known bool) {
	if !known {
		t.take(hearNew)
		a = mentioned(h.Conversation, h)
	}
	if a.stopped() && t.revives(h, &a) {
		t.take(hearRevives)
		a.StoppedAt, a.Presence = 0, Presence{}
	}
	if t.rules.followsHosts && !h.leftBehind {
		t.noteHost(&a, h)
		t.noteActivity(&a, h)
	}
	if t.rules.namesAgents && h.Title != "" && (a.Title == "" || !h.before(a.LastSeenAt)) {
		t.take(nameFromTitle)
		a.Title = h.Title
	}
	if a.Spoke && h.before(a.LastSeenAt) {
		t.take(hearLate)
	} else {
		a.LastSeenAt = h.ObservedAt
		a.Host, a.Machine, a.Session = h.Host, h.Machine, h.Session
		a.Generation = cmp.Or(h.Generation, a.Generation)
		a.Scope = cmp.Or(h.Scope, a.Scope)
		if h.Workspace != "" {
			a.Workspace, a.Repository, a.Branch = h.Workspace, h.Repository, h.Branch
		}
	}
	a.StartedAt = min(a.StartedAt, h.ObservedAt)
	a.Type = cmp.Or(h.AgentType, a.Type)
	a.Spoke = true
	t.put(a)
}

// put stores an agent, under a name that the change has not brought into conflict.
func (t *Tree) put(a Agent) {
	if t.rules.namesAgents {
		a.UniqueName = t.nameFor(&a)
	}
	t.agents.Put(a.Conversation, a)
}
