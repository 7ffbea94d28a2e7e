package faulttests

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func TestPausedNode(t *testing.T) {
	machine := nodetest.NewMachine(t)
	server := machine.Serve()
	l, schedule := startLoad(t, onMachine(t, machine)), dice(0)
	for range rounds(1, 8) {
		l.awaitReplies(100)
		nodetest.Check(t, server.Signal(syscall.SIGSTOP))
		time.Sleep(api.HookDeadline + 200*time.Millisecond + upTo(schedule, time.Second))
		nodetest.Check(t, server.Signal(syscall.SIGCONT))
		time.Sleep(upTo(schedule, 500*time.Millisecond))
	}
	l.awaitReplies(100)
	l.judge(server.Client, machine.Home)
}

func inOwnMounts(t *testing.T) bool {
	t.Helper()
	return inOwnNamespace(t, syscall.CLONE_NEWNS)
}

// inOwnNamespace reports whether the test runs in a private namespace of some kind. If not, it runs
// the test again in one.
func inOwnNamespace(t *testing.T, kind uintptr) bool {
	t.Helper()
	const marker = "FAULTTESTS_OWN_NAMESPACE"
	if os.Getenv(marker) != "" {
		return true
	}
	again := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-long=", *long), fmt.Sprint("-seed=", *seed))
	again.Env, again.SysProcAttr = append(os.Environ(), marker+"=1"), &syscall.SysProcAttr{Unshareflags: kind}
	output, err := again.CombinedOutput()
	if errors.Is(err, os.ErrPermission) {
		t.Skip("this user may not make a namespace")
	}
	t.Logf("%s", output)
	nodetest.Check(t, err)
	return false
}

// fillDisk writes to a file until not a byte more fits.
func fillDisk(t *testing.T, name string) {
	t.Helper()
	file, err := os.Create(name)
	nodetest.Check(t, err)
	defer file.Close()
	for chunk := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(chunk)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
}

func TestAHookThatTheDiskCannotHoldIsCounted(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	machine := onSmallDisk(t)
	ballast := machine.Home.Path("ballast")
	fillDisk(t, ballast)
	for range 3 {
		machine.Session("lost").Work("")
	}
	nodetest.Check(t, os.Remove(ballast))
	status, err := machine.Serve().Status(t.Context())
	if hooks := status.Hooks; err != nil || hooks.Dropped != 3 || hooks.Folded+hooks.Rejected != 0 {
		t.Errorf("the counts are %+v (%v)", hooks, err)
	}
}

func onSmallDisk(t *testing.T) *nodetest.Machine {
	machine := nodetest.NewMachine(t)
	nodetest.Check(t, machine.Home.Create())
	nodetest.Check(t, syscall.Mount("tmpfs", string(machine.Home), "tmpfs", 0, "size=48m,mode=0700"))
	t.Cleanup(func() { nodetest.Check(t, syscall.Unmount(string(machine.Home), syscall.MNT_DETACH)) })
	return machine
}

func TestFullDisk(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	machine := onSmallDisk(t)
	server, ballast := machine.Serve(), machine.Home.Path("ballast")
	l := startLoad(t, onMachine(t, machine))
	publish := func() error {
		ctx, cancel := context.WithTimeout(t.Context(), hookLimit())
		defer cancel()
		_, err := server.Publish(ctx, api.PublishRequest{Recipient: api.Recipient{Conversation: "nobody"}, Text: "probe"})
		return err
	}
	for range rounds(1, 5) {
		l.awaitReplies(100)
		l.diskFull.Store(true)
		fillDisk(t, ballast)
		nodetest.Eventually(t, "the node refuses", func() bool { return publish() != nil })
		for range 20 {
			if err := publish(); errors.Is(err, context.DeadlineExceeded) || err != nil && api.CodeOf(err) != api.Unavailable {
				t.Errorf("a full disk should give unavailable at once, not: %v", err)
			}
			time.Sleep(20 * time.Millisecond)
		}
		if text, code := machine.Run("status"); code != 1 || !strings.Contains(text, "not ready") {
			t.Errorf("status exits with %d: %s", code, text)
		}
		nodetest.Check(t, os.Remove(ballast))
		l.diskFull.Store(false)
		nodetest.Eventually(t, "the node has recovered", func() bool { return publish() == nil })
	}
	l.awaitReplies(100)
	l.judge(server.Client, machine.Home)
}
