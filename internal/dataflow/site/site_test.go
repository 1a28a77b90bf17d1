package site

import (
	"context"
	"testing"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
)

type cell struct{}

func (cell) Position() (string, int)  { return "cell 3", 2 }
func (cell) Context() context.Context { return context.Background() }
func (cell) Show(mime.Bundle)         {}

func TestCellIsTheUsersHalf(t *testing.T) {
	defer func(previous func() host.Cell) { host.Current = previous }(host.Current)
	host.Current = func() host.Cell { return cell{} }
	if got := Here().Resolve(); got != (Site{User: "cell 3:2"}) {
		t.Errorf("got %+v", got)
	}
}
