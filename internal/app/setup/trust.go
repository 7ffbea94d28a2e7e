package setup

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lineage-node/lineage-node/internal/base/words"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

func (h Host) distrustedFolder() *Obstacle {
	record := h.Setup.Trust
	if record.File == "" || h.project == "" && !record.StopsAll {
		return nil
	}
	settings := readSettings(filepath.Join(h.folder, record.Settings))
	holds := func(c hosts.Condition) bool { return fmt.Sprint(valueAt(settings, c.Key)) == c.Value }
	if record.OnlyIf.Key != "" && !holds(record.OnlyIf) || holds(record.Unless) {
		return nil
	}
	trusted, decided := h.nearestDecision()
	if trusted || !decided && (!record.Silent || holds(record.Default)) {
		return nil
	}
	return &Obstacle{"it runs no hooks of ours in " + h.workingFolder() + ", which you have not trusted", record.HowTo}
}

// nearestDecision is the user's on the working folder, or else on the nearest one above it.
func (h Host) nearestDecision() (trusted, decided bool) {
	decisions := h.folderDecisions()
	for _, folder := range foldersUpFrom(h.workingFolder()) {
		for recorded, trusted := range decisions {
			if sameFile(recorded, folder) {
				return trusted, true
			}
		}
	}
	return false, false
}

// folderDecisions says of each folder in the host's record whether it is trusted.
func (h Host) folderDecisions() map[string]bool {
	record, decisions := h.Setup.Trust, map[string]bool{}
	settings := readSettings(filepath.Join(h.folder, record.File))
	if record.Key != "" {
		for _, folder := range stringsOf(valueAt(settings, record.Key)) {
			decisions[folder] = true
		}
		return decisions
	}
	folders, _ := settings.(map[string]any)
	for folder, decision := range folders {
		if decision != nil {
			decisions[folder] = fmt.Sprint(decision) != record.Refusal
		}
	}
	return decisions
}

var wordBreak = regexp.MustCompile(`\B[A-Z]`)

// untrustedHooks looks for the host's record of trust in each of our hooks. The hash in such a record
// is the host's own, so it does not show whether the hook has changed since.
func (h Host) untrustedHooks() *Obstacle {
	if h.Setup.Hooks.TrustFile == "" {
		return nil
	}
	var config struct {
		Hooks struct {
			State map[string]struct {
				Hash    string `toml:"trusted_hash"`
				Enabled *bool
			}
		}
	}
	// A file that cannot be read trusts nothing.
	_ = decodeTOML(readText(filepath.Join(h.folder, h.Setup.Hooks.TrustFile)), &config)
	file, trusted := h.whereHooksAreRead().hooksFile, map[string]bool{}
	for key, state := range config.Hooks.State {
		// A key is FILE:EVENT:GROUP:HANDLER, and the host may spell the file's path another way.
		if parts := strings.Split(key, ":"); len(parts) > 3 && sameFile(strings.Join(parts[:len(parts)-3], ":"), file) {
			trusted[strings.Join(parts[len(parts)-3:], ":")] = state.Hash != "" && (state.Enabled == nil || *state.Enabled)
		}
	}
	hooks, skipped := readJSON(file), 0
	for _, event := range h.Events(true) {
		name := strings.ToLower(wordBreak.ReplaceAllString(event, "_$0"))
		if at := h.hookList().ours(hooks, event); at != nil && !trusted[fmt.Sprintf("%s:%v:%v", name, at[2], at[4])] {
			skipped++
		}
	}
	if skipped == 0 {
		return nil
	}
	return &Obstacle{"it skips " + words.Count(skipped, "hook") + " that you have not trusted", h.Setup.Hooks.HowToTrust}
}
