version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Data flows from a source through commit to a protocol, and no package imports what comes after it.
      rules:
        before-commit:
          files: ["**/catalog/**", "**/tap/*/**", "!**/tap/commit/**", "!$test"]
          deny:
            - {pkg: tap-workday-raas/tap$, desc: the entry points call this package}
            - {pkg: tap-workday-raas/tap/commit, desc: "a source yields units, and never commits them"}
        engine:
          files: ["**/catalog/**", "**/tap/**", "!$test"]
          deny:
            - {pkg: tap-workday-raas/protocol, desc: the engine knows a protocol only as a sink}
        wiring:
          files: ["$all", "!**/tap/sources.go", "!**/tap/source/**", "!$test"]
          deny:
            - {pkg: tap-workday-raas/tap/source/, desc: only tap/sources.go knows which sources there are}
        simulators:
          files: ["**/workdaytest/**", "**/sftptest/**", "!$test"]
          deny:
            - {pkg: tap-workday-raas/, desc: a simulator shares no code with what it tests}
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
