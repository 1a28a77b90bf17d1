package stdin

import "os"

// hasData cannot look, since a look at a pipe waits behind its reader. That reader has a thread of its own, so it
// takes its data at once.
func hasData(*os.File) bool { return false }
