// Package acceptance holds black-box tests that drive the built dynctl against real API servers.
// They import no product code but the sandbox. docs/testing.md says how to run and write them.
package acceptance
