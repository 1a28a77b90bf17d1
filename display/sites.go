package display

import "github.com/sluice/sluice/internal/dataflow/site"

var _ = site.Library(0)
