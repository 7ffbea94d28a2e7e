package nodetest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// Process is the process of a node. If it ends in any other way than it was asked to, the test
// fails with its exit status and its log.
type Process struct {
	*os.Process
	t      testing.TB
	log    LogBuffer
	exited chan struct{}
	state  *os.ProcessState
	// mayStop and mayBeKilled say which ends were asked for.
	mayStop, mayBeKilled atomic.Bool
	// judged is set once the end has been reported, or handed to the test.
	judged atomic.Bool
}

// StartProcess starts a command that runs a node, and kills it when the test ends.
func StartProcess(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, exited: make(chan struct{})}
	command.Stderr = &p.log
	Check(t, command.Start())
	p.Process = command.Process
	go func() {
		defer close(p.exited)
		_ = command.Wait() // the state tells the same
		p.state = command.ProcessState
	}()
	t.Cleanup(p.Crash)
	return p
}

// Log is what the node has written to stderr so far.
func (p *Process) Log() string { return p.log.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Signal sends a signal. One that ends a node counts as asking for that end.
func (p *Process) Signal(signal os.Signal) error {
	p.expect(signal)
	return p.Process.Signal(signal)
}

// Kill is [Process.Crash] without the wait.
func (p *Process) Kill() error { return p.Signal(os.Kill) }

func (p *Process) expect(signal os.Signal) {
	if p.Exited() {
		return
	}
	switch signal {
	case os.Kill:
		p.mayBeKilled.Store(true)
	case os.Interrupt, syscall.SIGTERM:
		p.mayStop.Store(true)
	}
}

// Stop ends the node cleanly and waits for it.
func (p *Process) Stop() { p.end(syscall.SIGTERM) }

// Crash kills the node and waits for it.
func (p *Process) Crash() { p.end(os.Kill) }

func (p *Process) end(signal os.Signal) {
	p.t.Helper()
	_ = p.Signal(signal) // it may have exited already
	<-p.exited
	alreadyJudged := p.judged.Swap(true)
	if !alreadyJudged && !p.endedAsAsked() {
		p.t.Errorf("the node ended unasked: %s", p.describeEnd())
	}
}

func (p *Process) endedAsAsked() bool {
	status, _ := p.state.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return status.Signal() == syscall.SIGKILL && p.mayBeKilled.Load()
	}
	return p.state.Success() && p.mayStop.Load()
}

func (p *Process) describeEnd() string {
	return fmt.Sprintf("process %d, %s. Its log:\n%s", p.Pid, p.state, p.Log())
}

// dump ends a node that hangs, and describes it with the stacks that Go then prints.
func (p *Process) dump() string {
	p.judged.Store(true)
	p.end(syscall.SIGQUIT)
	return p.describeEnd()
}

// AwaitExit waits for a node that should end by itself, and returns its exit code.
func (p *Process) AwaitExit() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("the node should have ended by itself. Its log:\n%s", p.Log())
	}
	p.judged.Store(true)
	return p.state.ExitCode()
}

// LogBuffer can be read while a node writes to it.
type LogBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *LogBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

// String gives all that has been written.
func (b *LogBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
