package service

import (
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/broker"
)

// roleFor is the least role that may use a subject. One that is not listed is an operator's.
func roleFor(subject string) broker.Role {
	switch subject {
	case api.SubjectForward, api.SubjectIngest, api.SubjectStatus:
		return broker.Forwarder
	case api.SubjectTree, api.SubjectLineage, api.SubjectTrace, api.SubjectWatch:
		return broker.Plugin
	}
	switch {
	case strings.HasPrefix(subject, api.SubjectHook):
		return broker.Forwarder
	case strings.HasPrefix(subject, "lineage.v1.notice."), strings.HasPrefix(subject, "lineage.v1.plugin."):
		return broker.Plugin
	}
	return broker.Operator
}
