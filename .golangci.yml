version: "2"

run:
  build-tags: [conformance, qt3, bench]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point one way: cmd, web, templates, forms and resource, engine, internal.
      rules:
        internal:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: ketch/engine, desc: internal knows nothing above it}
            - {pkg: ketch/resource, desc: internal knows nothing above it}
            - {pkg: ketch/forms, desc: internal knows nothing above it}
            - {pkg: ketch/templates, desc: internal knows nothing above it}
            - {pkg: ketch/web, desc: internal knows nothing above it}
        engine:
          files: ["**/engine/**", "!$test"]
          deny:
            - {pkg: ketch/resource, desc: the engine knows nothing of people}
            - {pkg: ketch/forms, desc: the engine knows nothing of people}
            - {pkg: ketch/templates, desc: the engine knows nothing of pages}
            - {pkg: ketch/web, desc: the engine knows nothing of HTTP}
            - {pkg: net/http, desc: the engine knows nothing of HTTP}
        kernel:
          files: ["**/engine/kernel/**", "**/engine/model/**", "!$test"]
          deny:
            - {pkg: ketch/internal/store, desc: the kernel knows nothing of a database}
            - {pkg: gorm.io, desc: the kernel knows nothing of a database}
            - {pkg: database/sql, desc: the kernel knows nothing of a database}
            - {pkg: ketch/internal/clock, desc: the kernel is told the time}
        forms:
          files: ["**/forms/**", "!$test"]
          deny:
            - {pkg: ketch/engine, desc: forms know only schemas and values}
            - {pkg: ketch/resource, desc: forms know only schemas and values}
            - {pkg: ketch/templates, desc: forms know only schemas and values}
            - {pkg: ketch/web, desc: forms know only schemas and values}
        resource:
          files: ["**/resource/**", "!$test"]
          deny:
            - {pkg: ketch/templates, desc: operations know nothing of pages}
            - {pkg: ketch/web, desc: operations know nothing of pages}
        web:
          files: ["**/web/**", "**/templates/**", "!$test", "!**/webtest/**"]
          deny:
            - {pkg: ketch/internal/store, desc: SQL lives below the handlers}
            - {pkg: gorm.io, desc: SQL lives below the handlers}
        templates:
          files: ["**/templates/**", "!$test"]
          deny:
            - {pkg: ketch/web, desc: templates know nothing of handlers}

formatters:
  enable: [gofmt]
