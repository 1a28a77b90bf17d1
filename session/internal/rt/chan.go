package rt

import (
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rtype"
)

// Chan holds the operations of a channel type, which an interrupt can end. Elements are passed by address.
type Chan struct{ typ reflect.Type }

// ChanOf returns the operations of a channel type of any direction.
func ChanOf(t reflect.Type) Chan { return Chan{reflect.ChanOf(reflect.BothDir, t.Elem())} }

// Make is the built-in make.
func (t Chan) Make(size int) unsafe.Pointer {
	if size < 0 {
		panic(runtimeError("makechan: size out of range"))
	}
	CheckAllocation(size, t.typ.Elem().Size())
	return reflect.MakeChan(t.typ, size).UnsafePointer()
}

// Close is the built-in close.
func (t Chan) Close(c unsafe.Pointer) { goruntime.FromWord(t.typ, c).Close() }

// Len is the built-in len.
func (t Chan) Len(c unsafe.Pointer) int { return goruntime.FromWord(t.typ, c).Len() }

// Cap is the built-in cap.
func (t Chan) Cap(c unsafe.Pointer) int { return goruntime.FromWord(t.typ, c).Cap() }

// Send is c <- elem.
func (t Chan) Send(fr *Frame, c, elem unsafe.Pointer) {
	send := Case{Chan: t, Send: true}.with(c, elem)
	if !send.Chan.TrySend(send.Send) {
		fr.wait(send)
	}
}

// Receive stores <-c in elem and reports whether it was sent.
func (t Chan) Receive(fr *Frame, c, elem unsafe.Pointer) bool {
	receive := Case{Chan: t}.with(c, elem)
	value, ok := receive.Chan.TryRecv()
	if !value.IsValid() {
		_, value, ok = fr.wait(receive)
	}
	rtype.At(t.typ.Elem(), elem).Set(value)
	return ok
}

// Case is one case of a select statement.
type Case struct {
	Chan
	Send bool
}

func (c Case) with(channel, elem unsafe.Pointer) reflect.SelectCase {
	if c.Send {
		return reflect.SelectCase{
			Dir: reflect.SelectSend, Chan: goruntime.FromWord(c.typ, channel), Send: rtype.At(c.typ.Elem(), elem),
		}
	}
	return reflect.SelectCase{Dir: reflect.SelectRecv, Chan: goruntime.FromWord(c.typ, channel)}
}

// Select is the select statement. The operands are each case's channel and the address of its element. It returns
// the index of the chosen case, or -1 for the default, and whether a received element was sent.
func Select(fr *Frame, cases []Case, blocking bool, operands []unsafe.Pointer) (chosen int, ok bool) {
	all := make([]reflect.SelectCase, len(cases), len(cases)+1)
	for i, c := range cases {
		all[i] = c.with(operands[2*i], operands[2*i+1])
	}
	chosen, value, ok := reflect.Select(append(all, reflect.SelectCase{Dir: reflect.SelectDefault}))
	if chosen == len(cases) {
		if !blocking {
			return -1, false
		}
		chosen, value, ok = fr.wait(all...)
	}
	if !cases[chosen].Send {
		rtype.At(cases[chosen].typ.Elem(), operands[2*chosen+1]).Set(value)
	}
	return chosen, ok
}

func (fr *Frame) wait(cases ...reflect.SelectCase) (int, reflect.Value, bool) {
	stopped := reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(fr.thread.run.ctx.Done())}
	chosen, value, ok := reflect.Select(append(cases, stopped))
	if chosen == len(cases) {
		fr.thread.halt()
	}
	return chosen, value, ok
}
