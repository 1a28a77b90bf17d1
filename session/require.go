package session

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/session/internal/modules"
)

func requireModule(ctx context.Context, _ *Session, argument string, _ *cellOptions) error {
	report, err := modules.Require(ctx, argument)
	if err != nil {
		return err
	}
	fmt.Println(report.Title)
	for _, warning := range report.Warnings {
		warn("warning: " + warning)
	}
	return nil
}
