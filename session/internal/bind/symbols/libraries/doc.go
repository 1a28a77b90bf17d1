// Package libraries holds the symbols of Go and gonum, apart from Sluice's own so that they are seldom compiled again.
// Its other files are generated.
package libraries

// Packages maps an import path to functions that list the package's members: one for each release that added any.
var Packages = map[string][]func() map[string]any{}
