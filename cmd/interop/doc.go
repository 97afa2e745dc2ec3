// Package interop runs the built tap with the real programs that consume it,
// and checks what lands in their tables.
//
//	go test -tags interop -count 1 -timeout 30m ./cmd/interop
//
// Start with shell_test.go. The tenant, PostgreSQL, OpenSSH and S3 run on loopback,
// the consumers' telemetry is off, and a missing program fails its test.
// .ci/run installs what the suite needs, and docs/consumers.md lists the versions.
package interop
