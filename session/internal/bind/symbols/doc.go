// Package symbols refers to everything that cells can use, so that the linker keeps it. Its other files are generated.
package symbols

import "github.com/sluice/sluice/session/internal/bind/symbols/libraries"

// Packages maps an import path to functions that list the package's members; see bind.Symbol.
var Packages = libraries.Packages
