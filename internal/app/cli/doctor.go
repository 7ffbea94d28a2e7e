package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/app/doctor"
	"github.com/lineage-node/lineage-node/internal/base/home"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Check the installation, and say how to fix it",
		Long: `Checks the programs, each host's settings and when it was last heard, the node, a hook's way there
and back, the spool, rejected hooks, free space, the journal with its base and heads, and what the node
has found about its chain and its rules. If no node is running, its test hook starts one. It exits 1
if a check fails, and 0 if there are only warnings.`,
		Example: `  lineage-node doctor --json | jq '.checks[] | select(.fix)'`,
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := home.FromEnv()
			if err != nil {
				return err
			}
			report := struct {
				Healthy bool             `json:"healthy"`
				Checks  []doctor.Finding `json:"checks"`
				Error   *api.Error       `json:"error,omitempty"`
			}{Healthy: true, Checks: doctor.Examine(command.Context(), dir)}
			if i := slices.IndexFunc(report.Checks, func(f doctor.Finding) bool { return f.State == doctor.Failed }); i >= 0 {
				report.Healthy, report.Error = false, &api.Error{Code: api.Unavailable, Message: report.Checks[i].Check + ": " + report.Checks[i].Detail}
			}
			a.print(report, func() { a.printChecks(report.Checks) })
			if !report.Healthy {
				return exitCode(1)
			}
			return nil
		},
	}
}

func (a *app) printChecks(findings []doctor.Finding) {
	marks := map[doctor.State]string{
		doctor.OK: a.paint(green, "ok  "), doctor.Warning: a.paint(yellow, "warn"), doctor.Failed: a.paint(red, "FAIL"),
	}
	for _, f := range findings {
		a.printf("%s  %-14s  %s\n", marks[f.State], f.Check, api.OneLine(f.Detail))
		if f.Fix != "" {
			a.printf("%20s  fix: %s\n", "", api.OneLine(f.Fix))
		}
	}
}
