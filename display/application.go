package display

import (
	"errors"
	"fmt"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/eventlog"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/replay"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// Application is what has run jobs: an [*engine.Context], or an [*eventlog.App] read from Spark's event log.
type Application interface {
	Jobs() []engine.Job
	PersistentRDDs() engine.PersistentRDDs
}

var errNoContext = errors.New("display: the context is nil; make one with engine.NewContext")

// behind returns one of the two things that an application can be.
func behind(app Application) (*scheduler.Runtime, *replay.App, error) {
	switch app := app.(type) {
	case *engine.Context:
		if app != nil {
			return (*scheduler.Runtime)(app), nil, nil
		}
	case *eventlog.App:
		if app == nil {
			return nil, nil, errors.New("display: the application is nil; check the error of eventlog.Open")
		}
		return nil, (*replay.App)(app), nil
	case nil:
	default:
		return nil, nil, fmt.Errorf("display: %T is neither an *engine.Context nor an *eventlog.App", app)
	}
	return nil, nil, errNoContext
}

// datasetOf returns the data set of an RDD of the engine's or of a log's, and what to call it.
func datasetOf(rdd any) (d *lineage.Dataset, subject string, err error) {
	if logged, ok := rdd.(eventlog.RDD); ok {
		d, err = (*replay.App)(logged.App()).Dataset(logged.ID())
		subject = logged.String()
	} else if d, ok = lineage.Behind(rdd); ok {
		subject, err = d.String(), d.Err
	} else {
		return nil, "", fmt.Errorf("display: Lineage takes an engine.RDD, not %T", rdd)
	}
	if err != nil {
		return nil, "", fmt.Errorf("display: no lineage to show: %w", err)
	}
	return d, subject, nil
}
