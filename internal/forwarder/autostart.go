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

// startInterval is how long one forwarder's start of a node stands for all.
const startInterval = 10 * time.Second

// autostart starts a node in the background, unless another forwarder has just done so. Should
// two start all the same, the home's lock ends one.
func autostart(dir home.Home) {
	if os.Getenv("LINEAGE_AUTOSTART") == "0" {
		return
	}
	marker := dir.Starting()
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Abs() > startInterval {
		// Of the forwarders that see this old marker, only one can link it to this name.
		claim := marker + "-" + strconv.FormatInt(info.ModTime().UnixNano(), 36)
		if os.Link(marker, claim) != nil {
			return
		}
		defer os.Remove(claim)
		_ = os.Remove(marker)
	}
	file, err := os.OpenFile(marker, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	file.Close()
	_ = startNode([]string{"serve", "--background"}, nil, nil) // doctor tells the user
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
