package wire

// Welcome tells a subscriber that it will miss nothing from now on.
type Welcome struct {
	Subscription string `json:"subscription"`
}

// Status is "busy" before each request and "idle" after it.
type Status struct {
	State string `json:"execution_state"`
}

// ExecuteInput shows every client the cell that is about to run.
type ExecuteInput struct {
	Code  string `json:"code"`
	Count int    `json:"execution_count"`
}

// Stream is printed text.
type Stream struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// ExecuteResult is the value of a cell.
type ExecuteResult struct {
	Count int `json:"execution_count"`
	Display
}

// Error is the failure of a cell.
type Error struct {
	Name      string       `json:"ename"`
	Value     string       `json:"evalue"`
	Traceback List[string] `json:"traceback"`
}

// CommClose refuses a comm.
type CommClose struct {
	ID   string `json:"comm_id"`
	Data Empty  `json:"data"`
}

func (Welcome) Type() string       { return "iopub_welcome" }
func (Status) Type() string        { return "status" }
func (ExecuteInput) Type() string  { return "execute_input" }
func (Stream) Type() string        { return "stream" }
func (ExecuteResult) Type() string { return "execute_result" }
func (Error) Type() string         { return "error" }
func (CommClose) Type() string     { return "comm_close" }
