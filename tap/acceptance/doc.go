// Package acceptance holds the engine's end-to-end tests, and no code of the product.
//
// Start at pipeline_test.go. Each test puts the tap between a simulated tenant
// or file drop and a model warehouse, in both protocols, and judges only what a
// user could see. The flags -fault-runs and -histories lengthen the seeded tests.
package acceptance
