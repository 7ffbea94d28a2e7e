package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/lineage-node/lineage-node/internal/base/files"
)

const byteOrderMark = "\ufeff"

// content is a file's bytes, or its absence.
type content struct {
	text   string
	exists bool
}

func readContent(path string) (content, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return content{}, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return content{}, errors.New("it is not a regular file")
	}
	data, err := os.ReadFile(path)
	return content{string(data), true}, err
}

// holds reports whether the file has a rule, which may be nil.
func (c content) holds(r rule) bool {
	return r != nil && r.heldBy(strings.TrimPrefix(c.text, byteOrderMark))
}

// readText gives a file's text behind any byte order mark. One that cannot be read is empty.
func readText(path string) string {
	file, _ := readContent(path)
	return strings.TrimPrefix(file.text, byteOrderMark)
}

func readJSON(path string) *jsonText { return parseJSON(readText(path)) }

// edit applies a change of text, behind a byte order mark if there is one.
func (c content) edit(change func(string, Programs) (string, error), programs Programs) (content, error) {
	if strings.HasPrefix(c.text, "\xff\xfe") || strings.HasPrefix(c.text, "\xfe\xff") {
		return c, lineError(1, "it is saved as UTF-16; save it as UTF-8")
	}
	text := strings.TrimPrefix(c.text, byteOrderMark)
	edited, err := change(text, programs)
	if err != nil || edited == text {
		return c, err
	}
	return content{c.text[:len(c.text)-len(text)] + edited, true}, nil
}

// byHand ends the message about a file that setup may not write.
const byHand = "; make by hand the edit that --dry-run shows"

var errReadOnly = errors.New("it is read-only" + byHand)

func isForbidden(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// checkWritable refuses a read-only file, which a rename would replace all the same.
func checkWritable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o222 == 0 {
		return errReadOnly
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if isForbidden(err) {
		return errReadOnly
	} else if err != nil {
		return err
	}
	return file.Close()
}

// replace puts the new content where the path leads, in one step, and keeps the mode and owner.
func replace(path string, before, after content) error {
	path = followLinks(path)
	if !after.exists {
		return os.Remove(path)
	}
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lineage-node")
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = files.Replace(draft, []byte(after.text))
	}
	if isForbidden(err) {
		return errors.New("you may not write in its folder" + byHand)
	} else if err != nil {
		return err
	}
	defer os.Remove(draft)
	if info, err := os.Stat(path); err == nil {
		if err := errors.Join(os.Chmod(draft, info.Mode().Perm()), copyOwner(draft, info)); err != nil {
			return err
		}
	}
	// A running host rewrites its own files.
	if now, err := readContent(path); err != nil || now != before {
		return errors.New("another program has just changed it; run this again")
	}
	return os.Rename(draft, path)
}

// followLinks also follows a link to a file that does not exist yet.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return path
}

// missingFolder is the topmost folder above a file that does not exist, if any.
func missingFolder(path string) (topmost string) {
	for folder := filepath.Dir(path); folder != topmost; folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		topmost = folder
	}
	return topmost
}

// removeFolders removes the folders above a file up to the topmost, as far as they are empty.
func removeFolders(path, topmost string) {
	for folder := filepath.Dir(path); topmost != "" && strings.HasPrefix(folder, topmost); folder = filepath.Dir(folder) {
		if files.IsDir(folder) && os.Remove(folder) != nil {
			return
		}
	}
}
