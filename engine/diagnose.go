package engine

import "github.com/sluice/sluice/internal/scheduler"

// SetNotices says whether new serious findings are shown under a cell as it ends. They are at first.
func (sc *Context) SetNotices(on bool) { (*scheduler.Runtime)(sc).SetNotices(on) }
