package setup

import (
	"cmp"

	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// jsonServer is our entry among the MCP servers of a JSON file.
type jsonServer struct{ hosts.ServerFile }

type serverEntry struct {
	Type string `json:"type"`
	// Command is the program, or a list of it and its arguments.
	Command  any      `json:"command"`
	Args     []string `json:"args,omitempty"`
	Exposure string   `json:"exposure,omitempty"`
}

func (s jsonServer) listKey() string { return cmp.Or(s.Key, "mcpServers") }

func (s jsonServer) key() jsonPath { return jsonPath{s.listKey(), hosts.ServerName} }

func (s jsonServer) programKey() jsonPath {
	if s.OneList {
		return s.key().then("command", 0)
	}
	return s.key().then("command")
}

func (s jsonServer) entry(program string) serverEntry {
	entry := serverEntry{Type: cmp.Or(s.Type, "stdio"), Command: program, Args: []string{"mcp"}, Exposure: s.Exposure}
	if s.OneList {
		entry.Command, entry.Args = []string{program, "mcp"}, nil
	}
	return entry
}

func (s jsonServer) add(text string, programs Programs) (string, error) {
	j, program := parseJSON(text), programs.spell(programs.Node, s.Home)
	j.ensure(nil, s.listKey(), "{}")
	if j.find(s.key()) == nil {
		j.add(jsonPath{s.listKey()}, hosts.ServerName, s.entry(program))
		return j.text, j.err
	}
	ours, err := s.owns(j, programs)
	if !ours {
		return text, err
	}
	j.setString(s.programKey(), program)
	return j.text, j.err
}

func (s jsonServer) remove(text string, programs Programs) (string, error) {
	j := parseJSON(text)
	if j.find(s.key()) == nil {
		return text, j.err
	}
	if ours, _ := s.owns(j, programs); !ours { // another's server is not in the way of this
		return text, nil
	}
	j.prune(s.key())
	return j.text, j.err
}

func (s jsonServer) owns(j *jsonText, programs Programs) (bool, error) {
	return programs.ownsServer(stringOf(j.find(s.programKey())), s.Home, lineAt(j.text, j.find(s.key()).StartOffset))
}
