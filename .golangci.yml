version: "2"
run:
  build-tags: [e2e, slow]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        oracle:
          files: ["**/services/oracle/**", "!$test"]
          deny:
            - &solver {pkg: github.com/akin/akin/services/solver, desc: services meet only through gen/}
            - &bench {pkg: github.com/akin/akin/services/bench, desc: services meet only through gen/}
        solver:
          files: ["**/services/solver/**", "!$test"]
          deny:
            - &oracle {pkg: github.com/akin/akin/services/oracle, desc: services meet only through gen/}
            - *bench
        bench:
          files: ["**/services/bench/**", "!$test"]
          deny: [*oracle, *solver]
        internal:
          files: ["${config-path}/internal/**", "${config-path}/cluster/**", "!$test"]
          deny: [*oracle, *solver, *bench]
        # The layers of cluster/internal: tuning, state < model < inference < acquisition, stopping < diagnostics.
        cluster-base:
          files: ["**/cluster/internal/tuning/**", "**/cluster/internal/state/**"]
          deny:
            - {pkg: github.com/akin/akin/cluster/internal, desc: tuning and state import no other layer}
        cluster-model:
          files: ["**/cluster/internal/model/**"]
          deny:
            - &inference {pkg: github.com/akin/akin/cluster/internal/inference, desc: a layer imports only lower layers}
            - &acquisition {pkg: github.com/akin/akin/cluster/internal/acquisition, desc: a layer imports only lower layers}
            - &stopping {pkg: github.com/akin/akin/cluster/internal/stopping, desc: a layer imports only lower layers}
            - &diagnostics {pkg: github.com/akin/akin/cluster/internal/diagnostics, desc: a layer imports only lower layers}
        cluster-inference:
          files: ["**/cluster/internal/inference/**"]
          deny: [*acquisition, *stopping, *diagnostics]
        cluster-acquisition:
          files: ["**/cluster/internal/acquisition/**"]
          deny: [*stopping, *diagnostics]
        cluster-stopping:
          files: ["**/cluster/internal/stopping/**"]
          deny: [*acquisition, *diagnostics]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
