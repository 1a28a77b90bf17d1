package wire

import "encoding/json"

// Content is the body of a message from the kernel.
type Content interface {
	// Type returns the msg_type.
	Type() string
}

// List is a slice that is [] in JSON when nil. Clients reject null.
type List[T any] []T

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if l == nil {
		return []byte("[]"), nil
	}
	return json.Marshal([]T(l))
}

// Dict is a map that is {} in JSON when nil.
type Dict[T any] map[string]T

// MarshalJSON implements json.Marshaler.
func (d Dict[T]) MarshalJSON() ([]byte, error) {
	if d == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(map[string]T(d))
}

// Empty is {} in JSON.
type Empty struct{}

// The statuses of a reply.
const (
	OK      = "ok"
	Failed  = "error"
	Aborted = "aborted"
)

// ExecuteRequest asks for a cell to be run.
type ExecuteRequest struct {
	Code            string            `json:"code"`
	Silent          bool              `json:"silent"`
	StoreHistory    bool              `json:"store_history"`
	UserExpressions map[string]string `json:"user_expressions"`
	StopOnError     bool              `json:"stop_on_error"`
	AllowStdin      bool              `json:"allow_stdin"`

	// Cell is from the message's metadata, in which JupyterLab and Notebook say where the code stands.
	Cell struct {
		ID      string   `json:"cellId"`
		Deleted []string `json:"deletedCells"`
	} `json:"-"`
}

// ParseExecute reads an execute_request, with the protocol's defaults.
func ParseExecute(m *Message) (ExecuteRequest, error) {
	r := ExecuteRequest{StoreHistory: true, StopOnError: true}
	err := json.Unmarshal(m.Content, &r)
	_ = json.Unmarshal(m.Metadata, &r.Cell) // Clients are free to put anything there.
	r.StoreHistory = r.StoreHistory && !r.Silent
	return r, err
}

// CodeRequest asks about code without running it. The cursor counts code points.
type CodeRequest struct {
	Code   string `json:"code"`
	Cursor int    `json:"cursor_pos"`
	Detail int    `json:"detail_level"`
}

// ExecuteReply ends an execute_request.
type ExecuteReply struct {
	Status string `json:"status"`
	// Count is nil for a cell that was skipped, which a notebook would otherwise show with a number.
	Count *int `json:"execution_count,omitempty"`
	*Error
	UserExpressions Dict[Expression] `json:"user_expressions"`
	Payload         List[Payload]    `json:"payload"`
}

// Payload asks the client that sent a cell to act.
type Payload struct {
	Source  string `json:"source"`
	Text    string `json:"text"`
	Replace bool   `json:"replace"`
}

// ReplaceCell puts code in the cell that has just run, or at a console's next prompt.
func ReplaceCell(code string) Payload {
	return Payload{Source: "set_next_input", Text: code, Replace: true}
}

// Expression is the value or the failure of one of the user_expressions.
type Expression struct {
	Status string `json:"status"`
	*Display
	*Error
}

// ErrorReply answers a request that could not be read.
type ErrorReply struct {
	ReplyType string `json:"-"`
	Status    string `json:"status"`
	Error
}

// KernelInfoReply describes the kernel.
type KernelInfoReply struct {
	Status                string       `json:"status"`
	ProtocolVersion       string       `json:"protocol_version"`
	Implementation        string       `json:"implementation"`
	ImplementationVersion string       `json:"implementation_version"`
	Language              Language     `json:"language_info"`
	Banner                string       `json:"banner"`
	HelpLinks             List[Empty]  `json:"help_links"`
	SupportedFeatures     List[string] `json:"supported_features"`
}

// Language tells editors and converters how to treat the code.
type Language struct {
	CodeMirrorMode string `json:"codemirror_mode"`
	Extension      string `json:"file_extension"`
	MIMEType       string `json:"mimetype"`
	Name           string `json:"name"`
	PygmentsLexer  string `json:"pygments_lexer"`
	Version        string `json:"version,omitempty"`
}

// Go is the language of cells.
var Go = Language{CodeMirrorMode: "go", Extension: ".go", MIMEType: "text/x-go", Name: "go", PygmentsLexer: "go"}

// IsCompleteReply tells a console whether to run the input or ask for another line.
type IsCompleteReply struct {
	Status string  `json:"status"`
	Indent *string `json:"indent,omitempty"`
}

// CompleteReply offers replacements for the code between two cursors.
type CompleteReply struct {
	Status   string       `json:"status"`
	Matches  List[string] `json:"matches"`
	Start    int          `json:"cursor_start"`
	End      int          `json:"cursor_end"`
	Metadata struct {
		Types []MatchType `json:"_jupyter_types_experimental,omitempty"`
	} `json:"metadata"`
}

// MatchType describes the match at the same index of a CompleteReply.
type MatchType struct {
	Start     int    `json:"start"`
	End       int    `json:"end"`
	Text      string `json:"text"`
	Type      string `json:"type"`
	Signature string `json:"signature"`
}

// InspectReply describes the name under the cursor.
type InspectReply struct {
	Status string `json:"status"`
	Found  bool   `json:"found"`
	Display
}

// InputRequest asks the user for a line.
type InputRequest struct {
	Prompt   string `json:"prompt"`
	Password bool   `json:"password"`
}

// InputReply is the user's line, without its newline.
type InputReply struct {
	Value string `json:"value"`
}

// CommInfoReply lists the open comms.
type CommInfoReply struct {
	Status string `json:"status"`
	Comms  Empty  `json:"comms"`
}

// InterruptReply acknowledges an interrupt.
type InterruptReply struct {
	Status string `json:"status"`
}

// Shutdown is both the request to exit and its reply.
type Shutdown struct {
	Status  string `json:"status"`
	Restart bool   `json:"restart"`
}

func (ExecuteReply) Type() string    { return "execute_reply" }
func (r ErrorReply) Type() string    { return r.ReplyType }
func (KernelInfoReply) Type() string { return "kernel_info_reply" }
func (IsCompleteReply) Type() string { return "is_complete_reply" }
func (CompleteReply) Type() string   { return "complete_reply" }
func (InspectReply) Type() string    { return "inspect_reply" }
func (InputRequest) Type() string    { return "input_request" }
func (CommInfoReply) Type() string   { return "comm_info_reply" }
func (InterruptReply) Type() string  { return "interrupt_reply" }
func (Shutdown) Type() string        { return "shutdown_reply" }
