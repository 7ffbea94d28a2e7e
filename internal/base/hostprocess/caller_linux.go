package hostprocess

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// Caller gives the process that has run this one, itself or through a shell, and its command line.
// A long one is cut short, and one that cannot be read is nil.
func Caller() (id int, command []string) {
	id = os.Getppid()
	command = commandOf(id)
	if !isShellWithLine(command) {
		return id, command
	}
	fields, err := statOf(id)
	if err != nil {
		return 0, nil
	}
	id, _ = strconv.Atoi(fields[parentField]) // no process has the id 0
	return id, commandOf(id)
}

// isShellWithLine matches a shell that runs one line, whatever options come first.
func isShellWithLine(command []string) bool {
	return len(command) >= 3 && strings.HasSuffix(command[0], "sh") && slices.Contains([]string{"-c", "-lc"}, command[len(command)-2])
}

func commandOf(id int) []string {
	line, err := readProc("/proc/" + strconv.Itoa(id) + "/cmdline")
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
}
