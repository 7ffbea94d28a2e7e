package hostprocess

import (
	"strings"
	"testing"
)

func TestAShellIsToldFromItsCaller(t *testing.T) {
	for command, want := range map[string]bool{
		"/bin/sh -c line":                      true,
		"zsh -lc line":                         true,
		"/bin/bash --norc --noprofile -c line": true,
		"bash script":                          false,
		"node agent.js -c prompt":              false,
		"agent -c prompt":                      false,
		"":                                     false,
	} {
		if got := isShellWithLine(strings.Fields(command)); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}
