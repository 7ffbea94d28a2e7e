package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// With its filter switched off, git compares a file's own bytes with the filtered ones that it
// has stored, and calls a file modified that was only touched. This file takes a second look.

// sameness says how a file compares with its staged blob.
type sameness int

const (
	differs sameness = iota
	same
	undecided
)

// maxHashedBytes bounds the LFS files that one look reads.
const maxHashedBytes = 64 << 20

// compareFiltered compares those that have a filter, of some files that git calls modified. The map
// gives each one's staged blob.
func (c *Checkout) compareFiltered(ctx context.Context, blobs map[string]string) (map[string]sameness, error) {
	if len(c.filters) == 0 || len(blobs) == 0 {
		return nil, nil
	}
	filters, err := c.filtersOf(ctx, slices.Collect(maps.Keys(blobs)))
	if err != nil {
		return nil, err
	}
	paths := slices.Sorted(maps.Keys(filters))
	sizes, err := c.stagedSizes(ctx, paths)
	if err != nil {
		return nil, err
	}
	results := map[string]sameness{}
	room := int64(maxHashedBytes)
	for _, path := range paths {
		size := StampOf(c.Top, path).size
		switch {
		case sizes[path] != 0 && sizes[path] != uint32(size):
			results[path] = differs // git would not have run the filter either
		case filters[path] == "lfs" && size <= room:
			room -= size
			results[path] = c.compareWithPointer(ctx, path, blobs[path])
		default:
			results[path] = undecided
		}
	}
	return results, ctx.Err()
}

// filtersOf gives the filter of each path that has one.
func (c *Checkout) filtersOf(ctx context.Context, paths []string) (map[string]string, error) {
	filters, err := c.attribute(ctx, "filter", paths)
	maps.DeleteFunc(filters, func(_, filter string) bool { return !slices.Contains(c.filters, filter) })
	return filters, err
}

// indexEntry matches a path and its size in the output of ls-files --debug, which alone shows that.
var indexEntry = regexp.MustCompile(`([^\x00]+)\x00(?:  \w+: .*\n)*?  size: (\d+)\tflags: \w+\n`)

// stagedSizes gives the sizes that files had when they were staged, before any filter. The index
// keeps the low 32 bits, and 0 where it does not know.
func (c *Checkout) stagedSizes(ctx context.Context, paths []string) (map[string]uint32, error) {
	sizes := map[string]uint32{}
	for some := range slices.Chunk(paths, pathsPerCommand) {
		output, err := c.git(ctx, "", append([]string{"ls-files", "-z", "--debug"}, literally(some)...)...)
		if err != nil {
			return nil, err
		}
		maps.Copy(sizes, readStagedSizes(output))
	}
	return sizes, nil
}

func readStagedSizes(output string) map[string]uint32 {
	sizes := map[string]uint32{}
	for _, entry := range indexEntry.FindAllStringSubmatch(output, -1) {
		size, _ := strconv.ParseUint(entry[2], 10, 32)
		sizes[entry[1]] = uint32(size)
	}
	return sizes
}

// compareWithPointer does without Git LFS, which stores a pointer that names the file's digest.
func (c *Checkout) compareWithPointer(ctx context.Context, path, blob string) sameness {
	pointer, err := c.git(ctx, "", "cat-file", "blob", blob)
	if err != nil {
		return undecided
	}
	file, err := os.Open(c.Top + "/" + path)
	if err != nil {
		return undecided
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, io.LimitReader(file, maxHashedBytes)); err != nil {
		return undecided
	}
	if strings.Contains(pointer, fmt.Sprintf(" sha256:%x\n", digest.Sum(nil))) {
		return same
	}
	return differs
}
