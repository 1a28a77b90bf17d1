package storage

import "fmt"

// Level says where blocks are kept.
type Level int

// The levels. When it does not fit, a block of a MemoryOnly level is dropped and one of a MemoryAndDisk level moves to
// a file.
const (
	None Level = iota
	MemoryOnly
	MemoryAndDisk
	DiskOnly
	MemoryOnlySerialized
	MemoryAndDiskSerialized
)

var levelNames = [...]string{
	"NotPersisted", "MemoryOnly", "MemoryAndDisk", "DiskOnly", "MemoryOnlySerialized", "MemoryAndDiskSerialized",
}

// Known reports whether l is one of the levels.
func (l Level) Known() bool { return l >= None && int(l) < len(levelNames) }

func (l Level) String() string {
	if !l.Known() {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return levelNames[l]
}

func (l Level) dropped() bool    { return l == MemoryOnly || l == MemoryOnlySerialized }
func (l Level) serialized() bool { return l == MemoryOnlySerialized || l == MemoryAndDiskSerialized }
