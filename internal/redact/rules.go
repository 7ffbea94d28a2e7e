package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// rule is a rule in the format of gitleaks. Its own engine compiles every pattern at start and
// brings archive readers with it; here a pattern is compiled when its keyword is first seen.
type rule struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	Allowlists      []struct{ StopWords []string }

	pattern func() *regexp.Regexp
	// loose marks a rule that goes by shape alone, and so would take a commit hash for a key.
	loose bool
}

const secretNames = `(?i)(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)["']?`

var proseRules = []*rule{
	{ID: "url-credentials", Keywords: []string{"://"}, Regex: `://([^\s/:@]*:[^\s/]+|[\w-]{20,})@`},
	{ID: "authorization-header", Keywords: []string{"bearer"}, Regex: `(?i)\bbearer\s+([\w.~+/-]*\d[\w.~+/-]{6,}=*|[\w.~+/-]{24,}=*)`},
	{ID: "authorization-header", Keywords: []string{"authorization"}, Regex: `(?i)authorization["']?\s*[:=]\s*["']?(?:basic|bearer|token)\s+([\w.~+/-]{8,}=*)`},
	{ID: "private-key", Keywords: []string{"-----begin"}, Regex: `(?s)-----BEGIN[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----(?:.*?-----END[ A-Z0-9]*-----|[\sA-Za-z0-9+/=]*)`},
	// Providers change the lengths of their keys more often than the prefixes.
	{
		ID: "api-key", Keywords: []string{"sk-", "sk_", "gh", "github_pat_", "glpat-", "xox", "akia", "asia"},
		Regex: `(?:^|[^\w/-])(sk-(?:ant|proj)-[\w-]{20,}|sk[-_](?:live_|test_)?[A-Za-z0-9]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{20,}|A[KS]IA[A-Z0-9]{16}\b)`,
	},
	{
		ID: "assigned-secret", Keywords: []string{"passw", "secret", "token", "key"},
		Regex: secretNames + `(?:=|\s*[:=]\s*["'])([^\s"'$<{/.~=&][^\s"'&(]{3,})(?:[\s"'&]|$)`,
	},
	{ID: "assigned-secret", Keywords: []string{"passw"}, Regex: `(?i)passw(?:or)?d\s*[:=]\s*([A-Za-z]*\d\S*)`},
}

var rules = sync.OnceValue(func() []*rule {
	var config struct{ Rules []*rule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config); err != nil {
		panic(err) // the text is compiled in, and the tests parse it
	}
	all := append(slices.DeleteFunc(config.Rules, func(r *rule) bool { return r.Regex == "" || r.Path != "" }), proseRules...)
	for _, r := range all {
		r.loose = r.ID == "generic-api-key" || r.ID == "sourcegraph-access-token" || strings.Contains(r.Regex, `=>|\?=|,)`)
		// In prose a secret is also ended by a comma, a bracket or a full stop.
		source := strings.ReplaceAll(r.Regex, `(?:[\x60'"\s;]|\\[nr]|$)`, `(?:[^\w-]|$)`)
		r.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
	}
	return all
})

// harmless matches commit hashes, UUIDs, the ids of hosts and notices, and paths.
var harmless = regexp.MustCompile(`^(?:[0-9a-f]{7,17}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|` +
	`n-[0-9a-f]{16}|(?:toolu|call)_\w+|[\w.-]+\.[a-z]{1,5}|(?:[a-z0-9_.-]+/)+[\w.-]*)\.?$`)

func (r *rule) find(text string) (found []finding) {
	for _, groups := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		start, end := groups[0], groups[1]
		for i := max(r.SecretGroup, 1); 2*i < len(groups); i++ {
			if groups[2*i+1] > groups[2*i] {
				start, end = groups[2*i], groups[2*i+1]
				break
			}
		}
		if secret := text[start:end]; secret != Placeholder && entropy(secret) >= r.Entropy && !r.allows(secret, text[end:]) {
			found = append(found, finding{r.ID, start, end})
		}
	}
	return found
}

func (r *rule) allows(secret, following string) bool {
	if r.loose && (harmless.MatchString(secret) || strings.HasPrefix(following, "/") || !strings.ContainsAny(secret, "0123456789")) {
		return true
	}
	lower := strings.ToLower(secret)
	for _, list := range r.Allowlists {
		if slices.ContainsFunc(list.StopWords, func(word string) bool { return strings.Contains(lower, word) }) {
			return true
		}
	}
	return false
}

// entropy is Shannon's, in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
