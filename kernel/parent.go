package kernel

import (
	"context"
	"os"
	"strconv"
	"time"
)

// watchParent calls died when the Jupyter that started this process has gone, so that no kernel is left orphaned.
func watchParent(ctx context.Context, died func()) {
	parent, err := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	if err != nil || parent <= 0 {
		return
	}
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for isAlive(parent) {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
	died()
}
