package transport

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var loopback = Endpoint{"tcp", "127.0.0.1:0"}

type server interface {
	Addr() net.Addr
	Close() error
}

func started[S server](t *testing.T, s S, err error) S {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func mirror(t *testing.T, at Endpoint, limits Limits) *Router {
	r, err := ListenRouter(at, limits, func(r *Router, f Frames) { _ = r.Send(f) })
	return started(t, r, err)
}

func publisher(t *testing.T, limits Limits) *Publisher {
	p, err := ListenPublisher(loopback, limits, func(topic []byte) Frames { return frames("welcome", string(topic)) })
	return started(t, p, err)
}

func frames(parts ...string) (f Frames) {
	for _, part := range parts {
		f = append(f, []byte(part))
	}
	return f
}

func dial(t *testing.T, s server) net.Conn {
	t.Helper()
	conn, err := net.Dial(s.Addr().Network(), s.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if err := conn.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	return conn
}

type client struct {
	t    *testing.T
	raw  net.Conn
	zmtp *zmq4.Conn
}

func connect(t *testing.T, s server, kind zmq4.SocketType, identity string) client {
	t.Helper()
	raw := dial(t, s)
	zmtp, err := zmq4.Open(raw, null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	if err != nil {
		t.Fatal(err)
	}
	return client{t, raw, zmtp}
}

func subscribe(t *testing.T, s server, topic string) client {
	t.Helper()
	c := connect(t, s, zmq4.Sub, "")
	c.send("\x01" + topic)
	c.expect("welcome", topic)
	return c
}

func (c client) send(parts ...string) {
	c.t.Helper()
	if err := c.zmtp.SendMsg(zmq4.NewMsgFrom(frames(parts...)...)); err != nil {
		c.t.Fatal(err)
	}
}

func (c client) expect(parts ...string) {
	c.t.Helper()
	msg, err := c.zmtp.RecvMsg()
	if err != nil || !reflect.DeepEqual(msg.Frames, frames(parts...)) {
		c.t.Fatalf("received %.40q, %v; want %.40q", msg.Frames, err, parts)
	}
}

func (c client) roundTrip(parts ...string) {
	c.t.Helper()
	c.send(parts...)
	c.expect(parts...)
}

func expectHangUp(t *testing.T, conn net.Conn) {
	t.Helper()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the connection was left open")
	}
}

func TestSilentConnectionBlocksNobody(t *testing.T) {
	limits := DefaultLimits
	limits.Handshake = time.Hour
	r := mirror(t, loopback, limits)
	silent := dial(t, r)
	connect(t, r, zmq4.Dealer, "").roundTrip("hello")
	r.Close()
	expectHangUp(t, silent)
}

func TestHandshakeHasADeadline(t *testing.T) {
	limits := DefaultLimits
	limits.Handshake = 10 * time.Millisecond
	expectHangUp(t, dial(t, mirror(t, loopback, limits)))
}

func TestBadInputCostsOnlyItsConnection(t *testing.T) {
	greeting := make([]byte, greetingBytes)
	copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	command := func(body string) string { return string([]byte{flagCommand, byte(len(body))}) + body }
	long := func(flags byte, size uint64) string {
		return string(binary.BigEndian.AppendUint64([]byte{flags | flagLong}, size))
	}
	ready := command("\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER")
	limits := DefaultLimits
	limits.MessageBytes, limits.Handshake = 1000, time.Hour
	r := mirror(t, loopback, limits)
	for name, input := range map[string]string{
		"huge command":        long(flagCommand, 1<<62),
		"unknown socket type": command("\x05READY\x0bSocket-Type\x00\x00\x00\x03ODD"),
		"truncated metadata":  command("\x05READY\x0bSocket-Type\x00\x00\x01\x00"),
		"huge frame":          ready + long(0, 1<<40),
		"overflowing frame":   ready + "\x01\x01x" + long(0, 1<<64-1),
		"endless frames":      ready + string(bytes.Repeat([]byte{flagMore, 0}, 100)),
	} {
		t.Run(name, func(t *testing.T) {
			conn := dial(t, r)
			if _, err := io.WriteString(conn, string(greeting)+input); err != nil {
				t.Fatal(err)
			}
			expectHangUp(t, conn)
			c := connect(t, r, zmq4.Dealer, "")
			for range 3 { // The limit is for each message, not for the connection.
				c.roundTrip(string(make([]byte, 900)))
			}
		})
	}
}

func TestNewestConnectionTakesTheIdentity(t *testing.T) {
	r := mirror(t, loopback, DefaultLimits)
	old := connect(t, r, zmq4.Dealer, "me")
	old.roundTrip("first")
	fresh := connect(t, r, zmq4.Dealer, "me")
	fresh.roundTrip("second")
	old.send("third")
	fresh.expect("third")
	old.raw.Close()
	fresh.roundTrip("fourth")
	if err := r.Send(frames("stranger", "x")); !errors.Is(err, ErrNoPeer) {
		t.Errorf("sending to an unknown peer: %v", err)
	}
}

func TestPingIsAnswered(t *testing.T) {
	c := connect(t, mirror(t, loopback, DefaultLimits), zmq4.Dealer, "")
	if err := c.zmtp.SendCmd(zmq4.CmdPing, []byte("\x00\x0acontext")); err != nil {
		t.Fatal(err)
	}
	if cmd, err := c.zmtp.RecvCmd(); err != nil || cmd.Name != zmq4.CmdPong || string(cmd.Body) != "context" {
		t.Fatalf("received %q, %v", cmd, err)
	}
	c.roundTrip("after")
}

func TestEchoKeepsFrames(t *testing.T) {
	e, err := ListenEcho(loopback, DefaultLimits)
	c := connect(t, started(t, e, err), zmq4.Req, "")
	c.roundTrip("", "ping")
	c.roundTrip("", "")
}

func TestTopics(t *testing.T) {
	p := publisher(t, DefaultLimits)
	all, again, some := subscribe(t, p, ""), subscribe(t, p, ""), subscribe(t, p, "b")
	reused := frames("a")
	p.Publish(reused)
	reused[0][0] = 'b'
	p.Publish(reused)
	for _, c := range []client{all, again} {
		c.expect("a")
		c.expect("b")
	}
	some.expect("b")
}

func TestStalledSubscriberIsDroppedAndCloseDrains(t *testing.T) {
	limits := DefaultLimits
	limits.Stall, limits.Drain, limits.Queue = 2*time.Second, time.Minute, 16
	p := publisher(t, limits)
	stalled, healthy := subscribe(t, p, ""), subscribe(t, p, "")
	const count = 2000
	payload := string(make([]byte, 16<<10))
	go func() {
		for i := range count {
			p.Publish(frames(strconv.Itoa(i), payload))
		}
		p.Close()
	}()
	for i := range count {
		healthy.expect(strconv.Itoa(i), payload)
	}
	expectHangUp(t, stalled.raw)
}

func TestStaleSocketFileIsReplaced(t *testing.T) {
	dir, err := os.MkdirTemp("", "ipc") // t.TempDir can exceed the length of a socket's path.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "k-1")
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		t.Skip(err)
	}
	stale.SetUnlinkOnClose(false)
	stale.Close()
	connect(t, mirror(t, Endpoint{"unix", path}, DefaultLimits), zmq4.Dealer, "").roundTrip("hello")
}
