package files

import (
	"os"
	"testing"
)

func TestSweepRemovesOnlyFoldersWhoseOwnerIsGone(t *testing.T) {
	parent := t.TempDir()
	living, err := NewTemporary(parent, "build")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = living.Remove() }()
	dead, err := NewTemporary(parent, "build")
	if err != nil {
		t.Fatal(err)
	}
	_ = dead.lock.Close() // As the system does when a process is killed.
	unclaimed, _ := os.MkdirTemp(parent, "sluice-pictures-")
	Sweep(parent)
	for path, stays := range map[string]bool{living.Path: true, unclaimed: true, dead.Path: false} {
		if _, err := os.Stat(path); (err == nil) != stays {
			t.Errorf("%s: %v", path, err)
		}
	}
}
