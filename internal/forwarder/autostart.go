package forwarder

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/internal/home"
)

const (
	// claimTime is how long a forwarder has to start the node, once it has made the marker. Its
	// deadline or its host may end it before it does.
	claimTime = 2 * time.Second
	// startTime is how long a node that was started stands for all, while it is not ready.
	startTime = 10 * time.Second
)

// Starting reports whether a forwarder has lately started a node that is not ready yet.
func Starting(dir home.Home) bool { return stands(dir.Starting()) }

// stands reports whether a marker still holds others back. It is empty until the node has started.
func stands(marker string) bool {
	info, err := os.Stat(marker)
	if err != nil {
		return false
	}
	age := time.Since(info.ModTime()).Abs()
	return age < claimTime || age < startTime && info.Size() > 0
}

// autostart starts a node in the background, unless another forwarder has just done so. Should
// two start all the same, the home's lock ends one.
func autostart(dir home.Home) {
	marker := dir.Starting()
	if os.Getenv("LINEAGE_AUTOSTART") == "0" || stands(marker) {
		return
	}
	// A rename takes a lapsed marker away from all others, or shows that it has just been renewed.
	if taken := marker + "-" + strconv.Itoa(os.Getpid()); os.Rename(marker, taken) == nil {
		if stands(taken) {
			_ = os.Rename(taken, marker)
			return
		}
		_ = os.Remove(taken)
	}
	file, err := os.OpenFile(marker, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	// A node that has become ready since this hook looked has also removed the marker.
	if endpoint, announced := dir.Endpoint(); announced {
		if conn, err := dial(endpoint.Socket); err == nil {
			conn.Close()
			_ = os.Remove(marker)
			return
		}
	}
	_ = startNode([]string{"serve", "--background"}, nil, nil) // doctor tells the user
	_, _ = file.WriteString("started\n")
}

// startNode runs lineage-node with none of the host's pipes, secrets or working directory.
func startNode(args []string, stdin, stdout *os.File) error {
	program, err := nodeProgram()
	if err != nil {
		return err
	}
	dir, err := home.FromEnv()
	if err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	withholdInherited()
	process, err := os.StartProcess(program, append([]string{program}, args...), &os.ProcAttr{
		Dir:   filepath.VolumeName(program) + string(filepath.Separator),
		Env:   append(slices.DeleteFunc(os.Environ(), isHostsOwn), "LINEAGE_HOME="+string(dir)),
		Files: []*os.File{cmp.Or(stdin, null), cmp.Or(stdout, null), null},
		Sys:   detached(),
	})
	if err != nil {
		return err
	}
	return process.Release()
}

func isHostsOwn(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch strings.ToUpper(name) {
	case "HOME", "PATH", "TZ", "USERPROFILE", "LOCALAPPDATA", "SYSTEMROOT", "PATHEXT", "TEMP", "SSL_CERT_FILE", "SSL_CERT_DIR":
		return false
	}
	return !strings.HasPrefix(name, "LINEAGE_") || name == "LINEAGE_HOME"
}

// nodeProgram finds lineage-node beside this program, else on the PATH.
func nodeProgram() (string, error) {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if self, err := os.Executable(); err == nil {
		folders = append([]string{filepath.Dir(self)}, folders...)
	}
	for _, folder := range folders {
		program := filepath.Join(folder, "lineage-node"+executableSuffix)
		// A relative folder would run whatever the agent's project holds under that name.
		if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() && filepath.IsAbs(folder) {
			return program, nil
		}
	}
	return "", errors.New("lineage-node is neither beside lineage-hook nor on the PATH")
}
