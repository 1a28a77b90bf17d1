// Package session evaluates cells of Go against live state. It is what the kernel and the REPL serve, and any Go
// program can embed it: [New] starts a session, and [Session.Run] evaluates a cell.
//
// # The process
//
// Cells run inside the calling process, with all its rights. They share its working folder, environment, arguments
// and standard files, so a session is no sandbox.
//
// Cells can import net/http/pprof and expvar, which register pages on [net/http.DefaultServeMux] merely by being
// linked. This package therefore empties that mux while it is initialised, before the packages that import it.
//
// A program whose sessions may use a Spark master calls [ServeTasks] first in main.
package session
