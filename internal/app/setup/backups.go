package setup

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/lineage-node/lineage-node/internal/base/files"
	"github.com/lineage-node/lineage-node/internal/base/home"
)

// backups is the name of one file's copies, up to their ending.
type backups string

const (
	// originalEnding marks the file as it was before setup first added to it.
	originalEnding = ".original"
	// absentEnding stands in where there was no file, and names the topmost folder that was missing.
	absentEnding = ".absent"
	// previousEnding marks the file as it was before a later change.
	previousEnding = ".previous"
	// allowedEnding is there while the file holds a [rule] that setup put in.
	allowedEnding = ".allowed"
)

// BackupFolder is where setup keeps its copies.
func BackupFolder(dir home.Home) string { return dir.Path("backups") }

func backupsOf(dir home.Home, path string) backups {
	return backups(filepath.Join(BackupFolder(dir), fmt.Sprintf("%08x-%s", uint32(xxhash.Sum64String(path)), filepath.Base(path))))
}

func (b backups) keep(c Change) (name string, err error) {
	if err := os.MkdirAll(filepath.Dir(string(b)), 0o700); err != nil {
		return "", err
	}
	name = string(b) + previousEnding
	if c.Action == Add {
		b.forgetOriginal()
		name = string(b) + originalEnding
	}
	if !c.before.exists {
		return "", files.Replace(string(b)+absentEnding, []byte(c.madeFolder))
	}
	return name, files.Replace(name, []byte(c.before.text))
}

func (b backups) original() (original content, madeFolder string, kept bool) {
	if folder, err := os.ReadFile(string(b) + absentEnding); err == nil {
		return content{}, string(folder), true
	}
	original, err := readContent(string(b) + originalEnding)
	return original, "", err == nil && original.exists
}

func (b backups) forgetOriginal() {
	_ = os.Remove(string(b) + originalEnding) // at most one of the two exists
	_ = os.Remove(string(b) + absentEnding)
}

func (b backups) addedRule() bool {
	_, err := os.Stat(string(b) + allowedEnding)
	return err == nil
}

func (b backups) noteRule(added bool) error {
	if added {
		return files.Replace(string(b)+allowedEnding, nil)
	}
	return os.RemoveAll(string(b) + allowedEnding)
}
