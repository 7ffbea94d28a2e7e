package setup

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"
)

// This file reads the settings that setup never edits, such as a host's switches.

// readSettings decodes a JSON or TOML file. One that cannot be read sets nothing.
func readSettings(path string) (settings any) {
	if filepath.Ext(path) == ".toml" {
		_ = decodeTOML(readText(path), &settings)
	} else if plain, err := hujson.Standardize([]byte(readText(path) + "\n")); err == nil {
		_ = json.Unmarshal(plain, &settings)
	}
	return settings
}

// valueAt follows a key with dots, and gives nil if there is no such value.
func valueAt(value any, key string) any {
	for step := range strings.SplitSeq(key, ".") {
		object, _ := value.(map[string]any)
		value = object[step]
	}
	return value
}

func stringsOf(value any) (texts []string) {
	list, _ := value.([]any)
	for _, item := range list {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}
