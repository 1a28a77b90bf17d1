package wire

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/sluice/sluice/internal/output/mime"
)

// Display is a value in several media types.
type Display struct {
	Data      Data       `json:"data"`
	Metadata  Dict[Size] `json:"metadata"`
	Transient Transient  `json:"transient,omitzero"`
}

// UpdateDisplay replaces every display that has its ID.
type UpdateDisplay struct{ Display }

// Data maps a media type to text, or to base64 if the type is binary.
type Data map[string]string

// Size is the size at which to show an image.
type Size struct {
	Height int `json:"height,omitempty"`
	Width  int `json:"width,omitempty"`
}

// Transient is what notebook files leave out.
type Transient struct {
	ID string `json:"display_id"`
}

func (Display) Type() string       { return "display_data" }
func (UpdateDisplay) Type() string { return "update_display_data" }

// NewDisplay puts a bundle in the form that messages and notebook files share.
func NewDisplay(b mime.Bundle) Display {
	d := Display{Data: Data{mime.Text: ""}, Metadata: Dict[Size]{}, Transient: Transient{ID: b.ID}}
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

// MarshalJSON implements json.Marshaler. JSON travels as a value, not as a string.
func (d Data) MarshalJSON() ([]byte, error) {
	values := make(map[string]any, len(d))
	for kind, data := range d {
		if values[kind] = data; IsJSON(kind) && json.Valid([]byte(data)) {
			values[kind] = json.RawMessage(strings.ToValidUTF8(data, "\ufffd"))
		}
	}
	return marshal(values), nil
}

// IsJSON reports whether a media type is a kind of JSON.
func IsJSON(kind string) bool { return kind == "application/json" || strings.HasSuffix(kind, "+json") }

// IsBinary reports whether a media type travels as base64.
func IsBinary(kind string) bool {
	family, _, _ := strings.Cut(kind, "/")
	return family == "image" && kind != mime.SVG || family == "audio" || family == "video" || kind == "application/pdf"
}
