package wire

import (
	"encoding/base64"
	"strings"

	"github.com/sluice/sluice/internal/mime"
)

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

// Display is a value in several media types.
type Display struct {
	Data     Dict[string] `json:"data"`
	Metadata Dict[Size]   `json:"metadata"`
}

// Size is the size at which to show an image.
type Size struct {
	Height int `json:"height,omitempty"`
	Width  int `json:"width,omitempty"`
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
func (Display) Type() string       { return "display_data" }
func (ExecuteResult) Type() string { return "execute_result" }
func (Error) Type() string         { return "error" }
func (CommClose) Type() string     { return "comm_close" }

// NewDisplay puts a bundle in the form that messages and notebook files share.
func NewDisplay(b mime.Bundle) Display {
	d := Display{Data: Dict[string]{mime.Text: ""}, Metadata: Dict[Size]{}}
	for kind, data := range b.Data {
		if !IsBinary(kind) {
			d.Data[kind] = string(data)
			continue
		}
		d.Data[kind] = base64.StdEncoding.EncodeToString(data)
		if b.Width > 0 || b.Height > 0 {
			d.Metadata[kind] = Size{Width: b.Width, Height: b.Height}
		}
	}
	return d
}

// IsBinary reports whether a media type travels as base64.
func IsBinary(kind string) bool { return strings.HasPrefix(kind, "image/") && kind != mime.SVG }
