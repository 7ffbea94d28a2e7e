package broker

import (
	"encoding/json"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	journalUser, journalAccount = "node:journal", "journal"
	serviceUser, serviceAccount = "node:service", "service"
	userAccountPrefix           = "user/"
)

// These types mirror the server's configuration file, which may be JSON. Only that route sets up
// imports and JetStream before the server recovers its streams.
type (
	configuration struct {
		Accounts map[string]account `json:"accounts"`
	}
	account struct {
		JetStream string   `json:"jetstream,omitempty"`
		Users     []login  `json:"users"`
		Exports   []export `json:"exports,omitempty"`
		Imports   []intake `json:"imports,omitempty"`
	}
	login struct {
		User     string `json:"user"`
		Password string `json:"password"`
	}
	export struct {
		Service string `json:"service,omitempty"`
		Stream  string `json:"stream,omitempty"`
	}
	intake struct {
		Service *source `json:"service,omitempty"`
		Stream  *source `json:"stream,omitempty"`
	}
	source struct {
		Account string `json:"account"`
		Subject string `json:"subject"`
	}
)

// accountsFor puts the node's name into all accounts but the journal's. The other nodes of a
// cluster do not have them, so a request is answered by the node that its client is connected to.
func accountsFor(users []User, node, secret string) configuration {
	const requests, discovery, changes = "lineage.v1.>", "$SRV.>", "lineage.changes.v1.>"
	service := serviceAccount + "/" + node
	c := configuration{map[string]account{
		journalAccount: {JetStream: "enabled", Users: []login{{journalUser, secret}}},
		service: {
			Users:   []login{{serviceUser, secret}},
			Exports: []export{{Service: requests}, {Service: discovery}, {Stream: changes}},
		},
	}}
	for _, user := range users {
		imports := []intake{{Service: &source{service, requests}}}
		if user.Role.Includes(Plugin) {
			imports = append(imports, intake{Service: &source{service, discovery}}, intake{Stream: &source{service, changes}})
		}
		name := userAccountPrefix + user.Name + "/" + string(user.Role) + "/" + node
		c.Accounts[name] = account{Users: []login{{user.Name, user.Password}}, Imports: imports}
	}
	return c
}

// unescapeHTML undoes the escapes that encoding/json adds and the server's parser does not know.
func unescapeHTML(document []byte) string {
	return strings.NewReplacer(`\u003e`, ">", `\u003c`, "<", `\u0026`, "&").Replace(string(document))
}

// Actor names the authenticated user who sent a request. The server adds this header as the
// request crosses accounts, after any of that name that the client wrote.
func Actor(header nats.Header) (name string, role Role, authenticated bool) {
	values := header.Values(server.ClientInfoHdr)
	var info struct {
		Account string `json:"acc"`
	}
	if len(values) == 0 || json.Unmarshal([]byte(values[len(values)-1]), &info) != nil {
		return "", "", false
	}
	rest, authenticated := strings.CutPrefix(info.Account, userAccountPrefix)
	name, rest, _ = strings.Cut(rest, "/")
	rest, _, _ = strings.Cut(rest, "/")
	return name, Role(rest), authenticated
}
