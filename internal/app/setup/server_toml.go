package setup

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// tomlServer is our table in a TOML file.
type tomlServer struct{}

var serverTable = []string{"mcp_servers", hosts.ServerName}

// nodeVariables names the variables that choose a node. Codex gives a hook its whole environment and an
// MCP server almost none, and both must reach the same node.
const nodeVariables = `["LINEAGE_HOME", "LINEAGE_URL", "LINEAGE_TLS_CA", "LINEAGE_MACHINE", "LINEAGE_AUTOSTART", "LINEAGE_PLUGINS_OFF"]`

// statement is a table's header or a key with its value.
type statement struct {
	// key is complete, from the top of the file.
	key      []string
	isHeader bool
	// value is set for a string.
	value string
	// start and end bound the statement's lines, with their last line break.
	start, end int
}

func (s statement) under(key ...string) bool {
	return len(s.key) >= len(key) && slices.Equal(s.key[:len(key)], key)
}

func decodeTOML(text string, into any) error {
	err := toml.Unmarshal([]byte(text), into)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return lineError(line, "%s", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return err
}

func parseTOML(text string) (statements []statement, err error) {
	if err := decodeTOML(text, new(any)); err != nil {
		return nil, err
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		s := statement{isHeader: node.Kind != unstable.KeyValue}
		span := node.Raw
		if !s.isHeader {
			s.key, s.value = slices.Clone(table), string(node.Value().Data)
		}
		for keys := node.Key(); keys.Next(); {
			s.key = append(s.key, string(keys.Node().Data))
			if s.isHeader {
				table, span = s.key, keys.Node().Raw
			}
		}
		s.start, s.end = strings.LastIndexByte(text[:span.Offset], '\n')+1, len(text)
		if n := strings.IndexByte(text[span.Offset+span.Length:], '\n'); n >= 0 {
			s.end = int(span.Offset+span.Length) + n + 1
		}
		statements = append(statements, s)
	}
	return statements, parser.Error()
}

func serverCommand(statements []statement) (statement, bool) {
	i := slices.IndexFunc(statements, func(s statement) bool { return s.under(serverTable[0], hosts.ServerName, "command") })
	if i < 0 {
		return statement{}, false
	}
	return statements[i], true
}

func (tomlServer) add(text string, programs Programs) (string, error) {
	statements, err := parseTOML(text)
	if err != nil {
		return "", err
	}
	quoted, _ := json.Marshal(programs.Node) // a JSON string is a TOML string too
	if command, found := serverCommand(statements); found {
		if ours, err := programs.ownsServer(command.value, "", lineAt(text, command.start)); !ours || command.value == programs.Node {
			return text, err
		}
		line := text[command.start:command.end]
		key, _, _ := strings.Cut(line, "=")
		return text[:command.start] + key + "= " + string(quoted) + line[len(strings.TrimRight(line, "\r\n")):] + text[command.end:], nil
	}
	for _, s := range statements {
		if s.under(serverTable...) || !s.isHeader && slices.Equal(s.key, serverTable[:1]) {
			return "", lineError(lineAt(text, s.start), "this is in the way of a table [mcp_servers.%s]; give each server a table of its own", hosts.ServerName)
		}
	}
	table := "[mcp_servers." + hosts.ServerName + "]\ncommand = " + string(quoted) + "\nargs = [\"mcp\"]\nenv_vars = " + nodeVariables + "\n"
	switch {
	case strings.HasSuffix(text, "\n"):
		table = "\n" + table
	case text != "": // the file goes on ending without a line break
		table = "\n\n" + strings.TrimSuffix(table, "\n")
	}
	text += withNewlinesOf(text, table)
	return text, decodeTOML(text, new(any))
}

// remove also takes the tables that Codex has added below ours, such as a tool's approval: without
// their server they would keep it from starting.
func (tomlServer) remove(text string, programs Programs) (string, error) {
	statements, err := parseTOML(text)
	command, _ := serverCommand(statements)
	if ours, _ := programs.ownsServer(command.value, "", 0); !ours { // another's server is not in the way of this
		return text, err
	}
	newline, terminated := newlineOf(text), strings.HasSuffix(text, "\n")
	for _, s := range slices.Backward(statements) {
		if s.under(serverTable...) {
			before := text[:s.start]
			if s.isHeader && strings.HasSuffix(before, "\n"+newline) { // the blank line that sets it apart
				before = strings.TrimSuffix(before, newline)
			}
			text = before + text[s.end:]
		}
	}
	if !terminated {
		text = strings.TrimSuffix(text, newline)
	}
	return text, decodeTOML(text, new(any))
}
