version: "2"
run:
  build-tags: [e2e, bench, manual]
linters:
  enable: [errorlint, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, golang.org/x/sys/unix.Close]
formatters:
  enable: [gofmt]
