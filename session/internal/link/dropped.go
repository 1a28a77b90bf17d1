package link

import (
	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/session/internal/rt"
)

// dropped fails the cell if the last of the results that a statement ignores is an error, or a chart that has one.
func dropped(results ...any) {
	err, _ := results[len(results)-1].(error)
	if chart, ok := results[len(results)-1].(display.Chart); ok {
		err = chart.Err()
	}
	if err != nil {
		rt.Abort(rt.Errored, err.Error())
	}
}

// relayed fails the cell if the error began in an action, a fit or a save. Any other may be ignored, as in Go.
func relayed(result any) {
	if err, _ := result.(error); host.Marked(err) {
		dropped(err)
	}
}
