package runner

import (
	"reflect"
	"unsafe"
)

// This file has all that the package knows of yaegi's private side. A test compares it with the version in go.mod.

type program struct {
	_    string
	root *node
}

type node struct {
	_      unsafe.Pointer
	child  []*node
	anc    *node
	_      []unsafe.Pointer
	start  *node
	tnext  *node
	_      [2]unsafe.Pointer
	_      int64
	findex int
	_      [5]int
	_      [3]unsafe.Pointer
	types  []reflect.Type
	_      unsafe.Pointer
	_      uint
	exec   step
	gen    func(*node)
	_      any
	rval   reflect.Value
}

// frame ends in fields that lowered code gives yaegi no reason to use.
type frame struct {
	_    uint64
	_    [3]unsafe.Pointer
	data []reflect.Value
}

// step executes a node, and returns the step after it.
type step func(*frame) step

//go:linkname stepOf github.com/traefik/yaegi/interp.getExec
func stepOf(n *node) step

//go:linkname valueOf github.com/traefik/yaegi/interp.genValue
func valueOf(n *node) func(*frame) reflect.Value

// callBin generates the step for a call of an imported function.
//
//go:linkname callBin github.com/traefik/yaegi/interp.callBin
func callBin(n *node)

//go:linkname newFrame github.com/traefik/yaegi/interp.newFrame
func newFrame(outer *frame, length int, id uint64) *frame
