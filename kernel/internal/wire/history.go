package wire

// HistoryRequest asks for earlier cells: the last N, a range of one session's lines, or those that match a pattern.
type HistoryRequest struct {
	Access string `json:"hist_access_type"`
	Output bool   `json:"output"`
	// Session counts back from the current one unless it is positive. Stop is exclusive, and zero means the end.
	Session int    `json:"session"`
	Start   int    `json:"start"`
	Stop    int    `json:"stop"`
	N       *int   `json:"n"`
	Pattern string `json:"pattern"`
	Unique  bool   `json:"unique"`
}

// HistoryReply lists earlier cells.
type HistoryReply struct {
	Status  string            `json:"status"`
	History List[HistoryItem] `json:"history"`
}

// HistoryItem is one earlier cell.
type HistoryItem struct {
	Session, Line int
	Code          string
	// WithOutput pairs the code with its output, which is null because none is kept.
	WithOutput bool
}

// MarshalJSON implements json.Marshaler.
func (h HistoryItem) MarshalJSON() ([]byte, error) {
	if h.WithOutput {
		return marshal([]any{h.Session, h.Line, []any{h.Code, nil}}), nil
	}
	return marshal([]any{h.Session, h.Line, h.Code}), nil
}

func (HistoryReply) Type() string { return "history_reply" }
