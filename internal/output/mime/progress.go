package mime

// Progress is the state of a running job or fit, for a front end that draws its own bar. It has no name of
// its own, so that a Bundle converts to session.Display.
type Progress = struct {
	// Title names the work, such as "Count" or "lda.Fit".
	Title string
	// Detail is one line on the stage, tasks, iteration, loss and time left.
	Detail string
	// Fraction is the share done, from 0 to 1.
	Fraction float64
	// Done marks the last update. The bundle's text is then the one line to keep.
	Done bool
}
