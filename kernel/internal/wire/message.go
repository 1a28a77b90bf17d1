// Package wire reads and writes the messages of the Jupyter protocol.
//
// See https://jupyter-client.readthedocs.io/en/stable/messaging.html.
package wire

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
)

// Version is the version of the protocol.
const Version = "5.5"

const delimiter = "<IDS|MSG>"

// The reasons to refuse a message.
var (
	ErrMalformed = errors.New("malformed message")
	ErrSignature = errors.New("wrong signature")
	ErrReplay    = errors.New("repeated signature")
)

// Message is a message from a client.
type Message struct {
	Identities [][]byte
	Type       string
	// Header is kept as received, to be echoed as the parent of what the message causes.
	Header   json.RawMessage
	Parent   json.RawMessage
	Metadata json.RawMessage
	Content  json.RawMessage
	Buffers  [][]byte
}

// MayAnswer reports whether an input_reply may be for the input_request with this ID. Some clients name no parent.
func (m *Message) MayAnswer(id string) bool {
	var parent header
	return json.Unmarshal(m.Parent, &parent) != nil || parent.Type != InputRequest{}.Type() || parent.ID == id
}

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// Codec signs and verifies the messages of one kernel. It is safe for concurrent use.
type Codec struct {
	key     []byte
	hash    func() hash.Hash
	session string
	sent    atomic.Uint64
	seen    recent
}

// NewCodec returns a codec for the key and scheme of a connection. An empty key turns signing off.
func NewCodec(c Connection) (*Codec, error) {
	h, ok := schemes[c.Scheme]
	if !ok && c.Key != "" {
		return nil, fmt.Errorf("unsupported signature scheme %q", c.Scheme)
	}
	return &Codec{key: []byte(c.Key), hash: h, session: rand.Text()}, nil
}

// Decode verifies and parses the frames of a message.
func (c *Codec) Decode(frames [][]byte) (*Message, error) {
	at := slices.IndexFunc(frames, func(f []byte) bool { return string(f) == delimiter })
	if at < 0 || len(frames) < at+6 {
		return nil, ErrMalformed
	}
	signature, signed := frames[at+1], frames[at+2:at+6]
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(signed)) {
			return nil, ErrSignature
		}
		if !c.seen.add(string(signature)) {
			return nil, ErrReplay
		}
	}
	var h struct {
		Type string `json:"msg_type"`
	}
	if err := json.Unmarshal(signed[0], &h); err != nil || h.Type == "" {
		return nil, ErrMalformed
	}
	return &Message{Identities: frames[:at], Type: h.Type, Header: signed[0], Parent: signed[1], Metadata: signed[2], Content: signed[3], Buffers: frames[at+6:]}, nil
}

// Encode returns the frames of a message. The route is a client's identities or a topic, and parent may be nil.
func (c *Codec) Encode(route [][]byte, parent *Message, content Content) [][]byte {
	return c.EncodeAs(c.NewID(), route, parent, content)
}

// NewID returns an unused message ID.
func (c *Codec) NewID() string { return c.session + "_" + strconv.FormatUint(c.sent.Add(1), 10) }

// EncodeAs is Encode for a message whose answer must be recognised by its ID.
func (c *Codec) EncodeAs(id string, route [][]byte, parent *Message, content Content) [][]byte {
	parentHeader := []byte("{}")
	if parent != nil {
		parentHeader = parent.Header
	}
	signed := [][]byte{
		marshal(header{
			ID:       id,
			Type:     content.Type(),
			Session:  c.session,
			Username: "sluice",
			Date:     time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
			Version:  Version,
		}),
		parentHeader,
		[]byte("{}"),
		marshal(content),
	}
	return slices.Concat(route, [][]byte{[]byte(delimiter), c.sign(signed)}, signed)
}

func (c *Codec) sign(frames [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, frame := range frames {
		mac.Write(frame)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// marshal encodes this package's own types, none of which can fail.
func marshal(v any) []byte {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(fmt.Sprintf("wire: encode %T: %v", v, err))
	}
	return bytes.TrimSpace(buf.Bytes())
}
