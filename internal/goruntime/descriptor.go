package goruntime

import (
	"encoding/binary"
	"go/token"
	"reflect"
	"sync"
	"unsafe"
)

// header is the part that every descriptor begins with.
type header struct {
	size       uintptr
	ptrBytes   uintptr
	hash       uint32
	flags      uint8
	align      uint8
	fieldAlign uint8
	kind       uint8
	equal      func(a, b unsafe.Pointer) bool
	gcData     *byte
	name       int32
	pointer    int32
}

const (
	flagUncommon    = 1 << 0
	flagExtraStar   = 1 << 1
	flagNamed       = 1 << 2
	flagPlainMemory = 1 << 3
	flagDirect      = 1 << 5
)

// uncommon follows the descriptor of a type that has a name or methods.
type uncommon struct {
	pkgPath  int32
	count    uint16
	exported uint16
	offset   uint32
	_        uint32
}

type methodEntry struct {
	name, signature int32
	// viaInterface takes the interface's data word as its receiver, and direct takes the receiver itself.
	viaInterface, direct int32
}

type structDescriptor struct {
	header
	pkgPath *byte
	fields  []fieldEntry
}

type fieldEntry struct {
	name   *byte
	typ    *header
	offset uintptr
}

type interfaceDescriptor struct {
	header
	pkgPath *byte
	methods []interfaceEntry
}

type interfaceEntry struct{ name, signature int32 }

const word = unsafe.Sizeof(uintptr(0))

// descriptorSize returns the size of the header and the fields that are particular to a kind.
func descriptorSize(kind reflect.Kind) uintptr {
	words := uintptr(0)
	switch kind {
	case reflect.Func, reflect.Pointer, reflect.Slice:
		words = 1
	case reflect.Chan:
		words = 2
	case reflect.Array:
		words = 3
	case reflect.Interface, reflect.Struct:
		words = 4
	case reflect.Map:
		words = mapWords
	}
	return unsafe.Sizeof(header{}) + words*word
}

func headerOf(t reflect.Type) *header { return (*header)((*Iface)(unsafe.Pointer(&t)).Data) }

func (h *header) reflectType() reflect.Type { return TypeAt(unsafe.Pointer(h)) }

func (h *header) uncommon() *uncommon {
	return (*uncommon)(unsafe.Add(unsafe.Pointer(h), descriptorSize(reflect.Kind(h.kind))))
}

func (u *uncommon) entries(n int) []methodEntry {
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*methodEntry)(unsafe.Add(unsafe.Pointer(u), u.offset)), n)
}

// offsetOf registers a pointer with the runtime, which keeps it alive and returns the number by which descriptors
// outside the executable refer to it.
//
//go:linkname offsetOf reflect.addReflectOff
func offsetOf(p unsafe.Pointer) int32

// encodeName spells a name as the runtime stores it: flags, then the text and the tag behind their lengths.
func encodeName(text, tag, pkgPath string, embedded bool) *byte {
	b := append(binary.AppendUvarint([]byte{0}, uint64(len(text))), text...)
	if token.IsExported(text) {
		b[0] |= 1 << 0
	}
	if tag != "" {
		b[0] |= 1 << 1
		b = append(binary.AppendUvarint(b, uint64(len(tag))), tag...)
	}
	if pkgPath != "" {
		b[0] |= 1 << 2
		b = binary.NativeEndian.AppendUint32(b, uint32(nameOffset(pkgPath, "")))
	}
	if embedded {
		b[0] |= 1 << 3
	}
	return &b[0]
}

var nameOffsets sync.Map

func nameOffset(text, pkgPath string) int32 {
	key := [2]string{text, pkgPath}
	if offset, ok := nameOffsets.Load(key); ok {
		return offset.(int32)
	}
	offset := offsetOf(unsafe.Pointer(encodeName(text, "", pkgPath, false)))
	nameOffsets.Store(key, offset)
	return offset
}

func typeOffset(t reflect.Type) int32 { return offsetOf(unsafe.Pointer(headerOf(t))) }
