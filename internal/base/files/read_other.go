//go:build !unix

package files

import (
	"io/fs"
	"os"
)

func openRegular(name string) (file regularFile, length int64, err error) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, fs.ErrInvalid
	}
	file, err = os.Open(name)
	return file, info.Size(), err
}
