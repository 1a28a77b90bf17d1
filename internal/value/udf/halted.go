package udf

// Halted says why an interpreter has ended the calling goroutine, or returns nil. It is for a worker, which has no
// cell to fail, and is called like Trace. It is set once, while packages are initialised.
var Halted = func() error { return nil }
