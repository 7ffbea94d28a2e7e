version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - funlen
    - gocritic
    - gocyclo
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      check-type-assertions: true
    funlen:
      lines: 70
      statements: -1
    gocyclo:
      min-complexity: 22
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # Whatever decides what a record means may not reach a clock, randomness, I/O or goroutines' tools.
        reducers:
          list-mode: strict
          files: ["**/reducer/*.go", "**/projections/*.go", "**/projections/**/*.go", "**/migrations/*.go", "!$test"]
          allow:
            - bytes$
            - cmp$
            - crypto/sha256$
            - encoding/base64$
            - encoding/binary$
            - encoding/hex$
            - errors$
            - fmt$
            - iter$
            - maps$
            - math$
            - path$
            - slices$
            - strconv$
            - strings$
            - github.com/cespare/xxhash/v2$
            - github.com/tidwall/btree$
            - github.com/lineage-node/lineage-node/events$
            - github.com/lineage-node/lineage-node/reducer$
            - github.com/lineage-node/lineage-node/projections
        events:
          files: ["**/events/*.go", "!$test"]
          deny:
            - pkg: github.com/lineage-node/lineage-node
              desc: the stored format depends on nothing else of ours
        api:
          list-mode: strict
          files: ["**/api/*.go", "!$test"]
          allow: [$gostd]
        plugins:
          files: ["**/plugins/**/*.go", "!$test"]
          deny:
            - pkg: github.com/lineage-node/lineage-node/internal
              desc: a plugin uses public packages only
        # The rooms of internal/. Each may import what its list allows, and nothing else of ours.
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test"]
          allow:
            - github.com/lineage-node/lineage-node/api$
            - github.com/lineage-node/lineage-node/internal/base
          deny:
            - pkg: github.com/lineage-node/lineage-node
              desc: base imports only api
        wire:
          list-mode: lax
          files: ["**/internal/wire/**", "!$test"]
          allow:
            - github.com/lineage-node/lineage-node/api$
            - github.com/lineage-node/lineage-node/events
            - github.com/lineage-node/lineage-node/internal/base
          deny:
            - pkg: github.com/lineage-node/lineage-node
              desc: wire imports only api, events and base
        hook:
          list-mode: lax
          files: ["**/internal/hook/**", "!$test"]
          allow:
            - github.com/lineage-node/lineage-node/api$
            - github.com/lineage-node/lineage-node/events
            - github.com/lineage-node/lineage-node/reducer
            - github.com/lineage-node/lineage-node/projections
            - github.com/lineage-node/lineage-node/migrations
            - github.com/lineage-node/lineage-node/internal/base
            - github.com/lineage-node/lineage-node/internal/wire
            - github.com/lineage-node/lineage-node/internal/hook
          deny:
            - pkg: github.com/lineage-node/lineage-node
              desc: hook imports only the core, base and wire
        storage:
          list-mode: lax
          files: ["**/internal/storage/**", "!$test"]
          allow:
            - github.com/lineage-node/lineage-node/api$
            - github.com/lineage-node/lineage-node/events
            - github.com/lineage-node/lineage-node/reducer
            - github.com/lineage-node/lineage-node/projections
            - github.com/lineage-node/lineage-node/migrations
            - github.com/lineage-node/lineage-node/internal/base
            - github.com/lineage-node/lineage-node/internal/wire
            - github.com/lineage-node/lineage-node/internal/storage
          deny:
            - pkg: github.com/lineage-node/lineage-node
              desc: storage imports only the core, base and wire
        render:
          list-mode: lax
          files: ["**/internal/render/**", "!$test"]
          allow:
            - github.com/lineage-node/lineage-node/api$
            - github.com/lineage-node/lineage-node/events
            - github.com/lineage-node/lineage-node/reducer
            - github.com/lineage-node/lineage-node/projections
            - github.com/lineage-node/lineage-node/migrations
            - github.com/lineage-node/lineage-node/internal/base
            - github.com/lineage-node/lineage-node/internal/wire
            - github.com/lineage-node/lineage-node/internal/render
          deny:
            - pkg: github.com/lineage-node/lineage-node
              desc: render imports only the core, base and wire
        history:
          files: ["**/internal/history/**", "!$test"]
          deny:
            - pkg: github.com/lineage-node/lineage-node/internal/server
              desc: history reads a journal without a running node's code
            - pkg: github.com/lineage-node/lineage-node/internal/app
              desc: only entry points import app
        server:
          files: ["**/internal/server/**", "!$test"]
          deny:
            - pkg: github.com/lineage-node/lineage-node/internal/app
              desc: only entry points import app
        no-plugins:
          files: ["**/internal/**", "**/api/**", "!**/internal/app/demo/**", "!**/internal/nodetest/**", "!$test"]
          deny:
            - pkg: github.com/lineage-node/lineage-node/plugins
              desc: only the entry points and the demo choose plugins
    forbidigo:
      forbid:
        - pattern: ^(fmt\.(Print|Fprint|Scan|Fscan).*|print|println)$
          msg: reducers do no I/O
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(reducer|projections|migrations)/
      - linters: [forbidigo, funlen]
        path: _test\.go$

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/lineage-node/lineage-node]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags: [browser]
  allow-parallel-runners: true
