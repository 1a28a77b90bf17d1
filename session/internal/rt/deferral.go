package rt

// Native code uses Go's own defer statement, and calls Unwind or UnwindDirect in place of each deferred call once it
// is not simply returning. So a deferred function recovers in the same way whichever tier runs it, or its caller.

// Unwinding is the state of a native function whose deferred calls are running after a panic or Goexit.
type Unwinding struct {
	// frame stands for the function while each call is made.
	frame   *Frame
	exiting bool
	// between says that the last deferred call has returned, so that the next is not made by Goexit.
	between bool
}

// Unwind makes a deferred call, given what recover has just returned and the result of the last Unwind, if any.
func Unwind(u *Unwinding, fr *Frame, recovered any, call Pending) *Unwinding {
	u = u.begin(fr, recovered)
	if u.exiting {
		u.frame.callExiting(call.invoke, ClosureOf(call.Function) == nil)
	} else {
		u.frame.callUnwinding(call)
	}
	return u.end()
}

// UnwindDirect is Unwind for a call within a plugin. The call lies on the caller's stack, and so must not be kept.
func UnwindDirect(u *Unwinding, fr *Frame, recovered any, call func(*Frame)) *Unwinding {
	u = u.begin(fr, recovered)
	framed := func() { Within(fr.native, call) }
	if u.exiting {
		u.frame.callExiting(framed, false)
	} else if next := u.frame.try(framed); next != nil {
		u.frame.panicking = next
	}
	return u.end()
}

func (u *Unwinding) begin(fr *Frame, recovered any) *Unwinding {
	t := fr.thread
	if u == nil {
		u = &Unwinding{frame: t.newFrame(nowhereInCells)}
		u.frame.careful = true
	}
	u.exiting = u.exiting || recovered == nil && !u.between
	if u.between = false; recovered != nil {
		u.frame.panicking, u.exiting = fr.identify(recovered), false
		t.setUnwinding(!t.main && t.guards == 0)
	} else if u.exiting {
		u.frame.panicking = nil
	}
	t.set(u.frame, t.guards)
	t.depth++
	return u
}

func (u *Unwinding) end() *Unwinding {
	if u.between = true; u.frame.thread.top == u.frame {
		u.frame.leave()
	}
	return u
}

// Finish follows the last deferred call, and passes the panic on unless one has recovered it.
func Finish(u *Unwinding, fr *Frame) {
	if p := u.frame.panicking; p != nil {
		fr.noted, fr.thread.raised = p, p
		panic(p.value)
	}
	fr.noted, fr.nativeCalls = nil, nil
	fr.thread.setUnwinding(false)
}
