package wire

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/output/mime"
)

func newCodec(t *testing.T, key string) *Codec {
	t.Helper()
	c, err := NewCodec(Connection{Key: key, Scheme: "hmac-sha256"})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func request(key, header, content string) (frames [][]byte) {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(header + "{}{}" + content))
	for _, f := range []string{"me", delimiter, hex.EncodeToString(mac.Sum(nil)), header, "{}", "{}", content, "buffer"} {
		frames = append(frames, []byte(f))
	}
	return frames
}

const oddHeader = `{ "msg_type": "execute_request", "novel": [1.50] }`

func TestReplyEchoesRouteAndHeader(t *testing.T) {
	c := newCodec(t, "key")
	m, err := c.Decode(request("key", oddHeader, "{}"))
	if err != nil {
		t.Fatal(err)
	}
	if m.Type != "execute_request" || string(m.Buffers[0]) != "buffer" {
		t.Errorf("decoded %q", m)
	}
	reply := c.Encode(m.Identities, m, InterruptReply{OK})
	if string(reply[0]) != "me" || string(reply[4]) != oddHeader {
		t.Errorf("encoded %q", reply)
	}
	if back, err := newCodec(t, "key").Decode(reply); err != nil || back.Type != "interrupt_reply" {
		t.Errorf("the reply decodes as %v, %v", back, err)
	}
}

func TestRefusals(t *testing.T) {
	c := newCodec(t, "key")
	good := request("key", oddHeader, "{}")
	altered := request("key", oddHeader, "{}")
	altered[6] = []byte(`{"code":"x"}`)
	for i, step := range []struct {
		frames [][]byte
		want   error
	}{
		{altered, ErrSignature},
		{good, nil},
		{good, ErrReplay},
		{request("other", oddHeader, "{}"), ErrSignature},
		{good[:6], ErrMalformed},
		{good[2:], ErrMalformed},
		{request("key", "[", "{}"), ErrMalformed},
	} {
		if _, err := c.Decode(step.frames); !errors.Is(err, step.want) {
			t.Errorf("step %d: got %v, want %v", i, err, step.want)
		}
	}
}

func TestEmptyKeyTurnsSigningOff(t *testing.T) {
	c := newCodec(t, "")
	frames := c.Encode(nil, nil, Status{"idle"})
	for range 2 {
		if _, err := c.Decode(frames); err != nil || len(frames[1]) != 0 {
			t.Fatalf("signature %q, error %v", frames[1], err)
		}
	}
}

func TestOnlyTheOldestSignatureIsForgotten(t *testing.T) {
	var r recent
	for i := range remembered + 1 {
		r.add(strconv.Itoa(i))
	}
	if r.add("1") || !r.add("0") || len(r.set) != remembered {
		t.Errorf("wrong signatures among the %d kept", len(r.set))
	}
}

func TestExecuteDefaults(t *testing.T) {
	for content, want := range map[string][2]bool{
		`{}`:                      {true, true},
		`{"silent":true}`:         {false, true},
		`{"stop_on_error":false}`: {true, false},
	} {
		r, err := ParseExecute(&Message{Content: []byte(content)})
		if err != nil || [2]bool{r.StoreHistory, r.StopOnError} != want {
			t.Errorf("%s: got %+v, %v", content, r, err)
		}
	}
}

func TestContents(t *testing.T) {
	chart := mime.Bundle{Data: map[string][]byte{mime.PNG: {0x89, 'P'}, mime.SVG: []byte("svg")}, Width: 4, Height: 3}
	for want, content := range map[string]Content{
		`{"status":"ok","execution_count":0,"user_expressions":{},"payload":[]}`:                                              ExecuteReply{Status: OK, Count: new(0)},
		`{"status":"ok","found":false,"data":{},"metadata":{}}`:                                                               InspectReply{Status: OK},
		`{"data":{"application/json":{"a":1},"text/plain":""},"metadata":{},"transient":{"display_id":"d"}}`:                  NewDisplay(mime.Bundle{ID: "d", Data: map[string][]byte{"application/json": []byte(`{"a": 1}`)}}),
		`{"ename":"E","evalue":"","traceback":[]}`:                                                                            Error{Name: "E"},
		`{"data":{"image/png":"iVA=","image/svg+xml":"svg","text/plain":""},"metadata":{"image/png":{"height":3,"width":4}}}`: NewDisplay(chart),
	} {
		if got := string(marshal(content)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestBadConnectionFiles(t *testing.T) {
	const ports = `"shell_port":1,"control_port":2,"stdin_port":3,"iopub_port":4,"hb_port":5`
	for content, want := range map[string]string{
		"package main":       "not a connection file",
		`{"ip":"127.0.0.1"}`: "five ports",
		`{"ip":"127.0.0.1","transport":"udp",` + ports + `}`: "neither tcp nor ipc",
	} {
		path := filepath.Join(t.TempDir(), "kernel.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadConnection(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}
