package hostprocess

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
)

func whereabouts() (boot, namespace string, err error) {
	self, err := os.Readlink("/proc/self")
	if err != nil {
		return "", "", err
	}
	if self != strconv.Itoa(os.Getpid()) {
		return "", "", errors.New("/proc belongs to another pid namespace")
	}
	ids, err := namespaceOf("pid")
	if err != nil {
		return "", "", err
	}
	// A start time is shifted by its reader's time namespace.
	times, err := namespaceOf("time")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", err
	}
	uuid, err := readProc("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", "", err
	}
	boot, err = shortBoot(string(uuid))
	return boot, ids + "/" + times, err
}

// namespaceOf gives the number in a link such as pid:[4026531836].
func namespaceOf(kind string) (string, error) {
	link, err := os.Readlink("/proc/self/ns/" + kind)
	return strings.Trim(strings.TrimPrefix(link, kind), ":[]"), err
}

// startOf gives the clock ticks from the boot to the start of a process.
func startOf(id int) (string, error) {
	fields, err := statOf(id)
	if err != nil {
		return "", goneOr(id, err)
	}
	// A process whose first thread has ended reads as a zombie while its others run.
	if fields[stateField] == "X" || fields[stateField] == "Z" && fields[threadsField] == "1" {
		return "", ErrNoProcess
	}
	return fields[startField], nil
}

// The fields of a status are counted from the end of the program's name, which may hold anything.
const stateField, parentField, threadsField, startField = 0, 1, 17, 19

func statOf(id int) ([]string, error) {
	stat, err := readProc("/proc/" + strconv.Itoa(id) + "/stat")
	if err != nil {
		return nil, err
	}
	return statFields(stat)
}

func statFields(stat []byte) ([]string, error) {
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startField {
		return nil, errors.New("its status is cut short")
	}
	return fields, nil
}

// readProc gives the beginning of a file of /proc in three system calls. os.ReadFile takes ten.
func readProc(name string) ([]byte, error) {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(fd)

	data := make([]byte, readLimit)
	n, err := syscall.Read(fd, data)
	return data[:max(n, 0)], err
}

const readLimit = 2048
