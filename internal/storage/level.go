package storage

import "fmt"

// Level says where blocks are kept.
type Level int

// The levels. A MemoryOnly block is dropped when it does not fit; a MemoryAndDisk block moves to a file.
const (
	None Level = iota
	MemoryOnly
	MemoryAndDisk
	DiskOnly
)

func (l Level) String() string {
	if l < None || l > DiskOnly {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return [...]string{"NotPersisted", "MemoryOnly", "MemoryAndDisk", "DiskOnly"}[l]
}
