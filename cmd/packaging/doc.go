// Package packaging holds what the packages need beside the files at the root:
// wheel_hook.py, which compiles the tap into a wheel, and tests that keep the
// Meltano plugin definition and Airbyte's metadata in step with the code.
//
// It builds nothing. docs/contributing.md says how to cut a release.
package packaging
