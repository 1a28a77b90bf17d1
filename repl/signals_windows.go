package repl

// Windows has no signal for a change of size, so the next key redraws.
func watchSize(func()) (stop func()) { return func() {} }

func suspend() {}
