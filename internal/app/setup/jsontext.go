package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/lineage-node/lineage-node/api"
)

const whitespace = " \t\r\n"

// jsonText is a JSON object, with or without comments, that is edited by splicing its text.
// An edit leaves every value that was found before it out of date.
type jsonText struct {
	text string
	root hujson.Value
	// err is the first failure. After it, edits do nothing.
	err error
}

// jsonPath leads to a value: a string is an object's key, and an int an array's index.
type jsonPath []any

func (path jsonPath) then(steps ...any) jsonPath { return slices.Concat(path, steps) }

func parseJSON(text string) *jsonText {
	j := new(jsonText)
	newline := newlineOf(text)
	// A file that is empty, or holds only comments, gets its object.
	if v, err := hujson.Parse([]byte(text + "\n{}")); err == nil && v.StartOffset > len(text) {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += newline
		}
		text += "{}" + newline
	}
	j.set(text)
	if j.err == nil {
		j.expect(nil, '{')
	}
	return j
}

func (j *jsonText) set(text string) {
	if j.err != nil {
		return
	}
	root, err := hujson.Parse([]byte(text + "\n")) // which ends a comment on the last line
	if err != nil {
		j.err = api.Errorf(api.InvalidInput, "%s", strings.TrimPrefix(err.Error(), "hujson: "))
		return
	}
	j.text, j.root = text, root
}

func newlineOf(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// withNewlinesOf gives added text the line ends of a file.
func withNewlinesOf(file, added string) string {
	return strings.ReplaceAll(added, "\n", newlineOf(file))
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// item is an object's member or an array's element. An element's first is its value.
type item struct{ first, value *hujson.Value }

func itemsOf(container *hujson.Value) (items []item) {
	if container == nil {
		return nil
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			items = append(items, item{&c.Members[i].Name, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{&c.Elements[i], &c.Elements[i]})
		}
	}
	return items
}

// elementsOf gives none for an object that stands where a list should.
func elementsOf(list *hujson.Value) []item {
	if list == nil || list.Value.Kind() != '[' {
		return nil
	}
	return itemsOf(list)
}

func stringOf(v *hujson.Value) string {
	if v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			return literal.String()
		}
	}
	return ""
}

// indexOf gives -1 if there is no such item. Of two equal keys the last counts, as for the hosts.
func indexOf(items []item, step any) int {
	for i, it := range slices.Backward(items) {
		if isMember := it.first != it.value; isMember && step == stringOf(it.first) || !isMember && step == i {
			return i
		}
	}
	return -1
}

// find gives nil if there is no such value.
func (j *jsonText) find(path jsonPath) *hujson.Value {
	v := &j.root
	for _, step := range path {
		items := itemsOf(v)
		i := indexOf(items, step)
		if i < 0 {
			return nil
		}
		v = items[i].value
	}
	return v
}

// expect fails unless the value is absent or begins with this bracket.
func (j *jsonText) expect(path jsonPath, bracket byte) {
	if v := j.find(path); j.err == nil && v != nil && j.text[v.StartOffset] != bracket {
		kind := map[byte]string{'{': "an object", '[': "a list"}[bracket]
		j.err = lineError(lineAt(j.text, v.StartOffset), "this value must be %s", kind)
	}
}

// ensure adds an empty object or list under a key that is absent.
func (j *jsonText) ensure(parent jsonPath, key, empty string) {
	if j.find(parent.then(key)) == nil {
		j.add(parent, key, json.RawMessage(empty))
	}
	j.expect(parent.then(key), empty[0])
}

// add puts a value last in an object, or without a key in a list, on one line that is indented like
// its neighbours.
func (j *jsonText) add(parent jsonPath, key string, value any) {
	if j.err != nil {
		return
	}
	container := j.find(parent)
	items, closing := itemsOf(container), container.EndOffset-1
	at := len(strings.TrimRight(j.text[:closing], whitespace)) // after any comments
	outer := j.indentAt(container.StartOffset)
	before, after, rest := j.text[:at], "", j.text[at:]
	lead := "\n" + outer + j.indentUnit()
	if len(items) == 0 {
		if !strings.Contains(j.text[at:closing], "\n") {
			after = "\n" + outer
		}
	} else {
		last := items[len(items)-1]
		lead = "\n" + j.indentAt(last.first.StartOffset)
		if !strings.Contains(j.text[container.StartOffset:closing], "\n") {
			lead = ""
		}
		if j.commaAfter(last) < 0 {
			end := last.value.EndOffset
			before = j.text[:end] + "," + j.text[end:at]
		} else {
			after = ","
		}
	}
	text := j.encode(value)
	if key != "" {
		text = j.encode(key) + ": " + text
	}
	j.set(before + withNewlinesOf(j.text, lead+text+after) + rest)
}

func (j *jsonText) encode(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	j.err = cmp.Or(j.err, encoder.Encode(value))
	return strings.TrimSpace(text.String())
}

func (j *jsonText) indentAt(offset int) string {
	line := j.text[strings.LastIndexByte(j.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (j *jsonText) indentUnit() string {
	if items := itemsOf(&j.root); len(items) > 0 {
		return cmp.Or(j.indentAt(items[0].first.StartOffset), "  ")
	}
	return "  "
}

// commaAfter gives -1 if no comma follows the item.
func (j *jsonText) commaAfter(it item) int {
	if at := it.value.EndOffset + len(it.value.AfterExtra); j.text[at] == ',' {
		return at
	}
	return -1
}

// setString changes a value that exists, unless it already says this.
func (j *jsonText) setString(path jsonPath, value string) {
	if v := j.find(path); stringOf(v) != value {
		j.set(j.text[:v.StartOffset] + j.encode(value) + j.text[v.EndOffset:])
	}
}

// remove takes out exactly what add puts in. Comments around the item stay.
func (j *jsonText) remove(path jsonPath) {
	items := itemsOf(j.find(path[:len(path)-1]))
	i := indexOf(items, path[len(path)-1])
	start, end := items[i].first.StartOffset, items[i].value.EndOffset
	before, rest := j.text[:start], j.text[end:]
	if comma := j.commaAfter(items[i]); comma >= 0 {
		rest = j.text[end:comma] + j.text[comma+1:]
	} else if i > 0 {
		comma = j.commaAfter(items[i-1])
		before = j.text[:comma] + j.text[comma+1:start]
	}
	// The line break after a comment must stay, unless another follows.
	if !bytes.Contains(items[i].first.BeforeExtra, []byte("//")) || strings.HasPrefix(strings.TrimLeft(rest, "\r"), "\n") {
		before = strings.TrimRight(before, whitespace)
	}
	j.set(before + rest)
}

// isEmpty reports whether an object or list holds nothing, not even a comment.
func (j *jsonText) isEmpty(path jsonPath) bool {
	v := j.find(path)
	return v != nil && strings.TrimSpace(j.text[v.StartOffset+1:v.EndOffset-1]) == ""
}

// prune removes a value, and then each container that this leaves empty.
func (j *jsonText) prune(path jsonPath) {
	j.remove(path)
	if container := path[:len(path)-1]; j.err == nil && len(container) > 0 && j.isEmpty(container) {
		j.prune(container)
	}
}

// firstComment gives its offset, or -1.
func (j *jsonText) firstComment() int {
	plain, _ := hujson.Standardize([]byte(j.text + "\n")) // which blanks out comments, and has been parsed
	for i := range len(j.text) {
		if j.text[i] == '/' && plain[i] != '/' {
			return i
		}
	}
	return -1
}

// firstTrailingComma gives its offset, or -1.
func (j *jsonText) firstTrailingComma() int {
	for v := range j.root.All() {
		if items := itemsOf(v); len(items) > 0 && j.commaAfter(items[len(items)-1]) >= 0 {
			return j.commaAfter(items[len(items)-1])
		}
	}
	return -1
}
