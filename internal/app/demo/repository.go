package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The scripted agents work in a real repository, so that their verdicts are git's own.
var files = map[string]string{
	"src/cart.go": `package cart

type Item struct {
	Price, Count int
}

func Total(items []Item) (total int) {
	for _, item := range items {
		total += item.Price * item.Count
	}
	return total
}
`,
	"src/cart_test.go": "package cart\n\n// TODO\n",
	"db/schema.sql":    "create table orders (id integer primary key);\n",
	"README.md":        "# Checkout\n\nAdds up a cart.\n\n## Prices\n\nPrices are in cents.\n",
}

// makeRepository makes one at top, with a worktree beside it for each branch.
func makeRepository(ctx context.Context, top string, branches ...string) error {
	for name, text := range files {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	commands := [][]string{{"init", "-q", "-b", "main"}, {"add", "."}, {"commit", "-q", "-m", "Begin"}}
	for _, branch := range branches {
		commands = append(commands, []string{"worktree", "add", "-q", "-b", branch, top + "-" + branch})
	}
	for _, args := range commands {
		git := exec.CommandContext(ctx, "git", append([]string{"-c", "user.name=demo", "-c", "user.email=demo@example.com"}, args...)...)
		// The user's settings could run hooks or ask for a key, and a GIT_DIR would lead into their repository.
		git.Dir, git.Env = top, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + top, "GIT_CONFIG_NOSYSTEM=1"}
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("make the demo's repository: git %s: %w: %s", args[0], err, output)
		}
	}
	return nil
}

func replaceIn(path, old, replacement string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600)
}
