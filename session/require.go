package session

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/session/internal/modules"
	"github.com/sluice/sluice/session/internal/script"
)

func requireModule(ctx context.Context, r *cellRun, d script.Directive) error {
	report, err := modules.Require(ctx, d.Argument)
	if err != nil {
		return err
	}
	r.tellWorkers(requiring{report})
	fmt.Println(report.Title)
	for _, warning := range report.Warnings {
		warn("warning: " + warning)
	}
	return nil
}
