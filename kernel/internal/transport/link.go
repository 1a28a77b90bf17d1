package transport

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"time"
)

// The framing of ZMTP 3 (https://rfc.zeromq.org/spec/23/).
const (
	greetingBytes = 64
	flagMore      = 1
	flagLong      = 2
	flagCommand   = 4
)

const (
	maxCommandBytes = 64 << 10
	// frameCost is charged for each frame, so that a message of endless empty frames meets the limit too.
	frameCost  = 64
	writeChunk = 64 << 10
)

var errFrame = errors.New("oversized or malformed frame")

// link stands between zmq4 and the network. It checks each frame header before zmq4 allocates the frame, takes out
// the commands that zmq4 would answer from the reading goroutine, and buffers writes.
type link struct {
	net.Conn
	in    *bufio.Reader
	out   *bufio.Writer
	pings chan []byte // the contexts to send back

	established  bool
	limit        uint64
	messageBytes uint64 // of the current message so far
	cleared      uint64 // bytes that may be read before the next header
}

func newLink(conn net.Conn, limits Limits) *link {
	return &link{
		Conn:    conn,
		in:      bufio.NewReader(conn),
		out:     bufio.NewWriterSize(stallWriter{conn, limits.Stall}, writeChunk),
		pings:   make(chan []byte, 1),
		limit:   limits.MessageBytes,
		cleared: greetingBytes,
	}
}

// establish marks the end of the handshake.
func (l *link) establish() { l.established = true }

func (l *link) Read(p []byte) (int, error) {
	for l.cleared == 0 {
		if err := l.nextFrame(); err != nil {
			return 0, err
		}
	}
	n, err := l.in.Read(p[:min(uint64(len(p)), l.cleared)])
	l.cleared -= uint64(n)
	return n, err
}

func (l *link) nextFrame() error {
	flags, headerBytes, size, err := l.peekHeader()
	if err != nil {
		return err
	}
	if flags&flagCommand != 0 || !l.established {
		if size > maxCommandBytes || flags&flagMore != 0 {
			return errFrame
		}
		if l.established {
			return l.takeCommand(headerBytes, size)
		}
	}
	if size > l.limit || l.messageBytes+size > l.limit {
		return errFrame
	}
	l.messageBytes += size + frameCost
	if flags&flagMore == 0 {
		l.messageBytes = 0
	}
	l.cleared = headerBytes + size
	return nil
}

func (l *link) peekHeader() (flags byte, headerBytes, size uint64, err error) {
	header, err := l.in.Peek(2)
	if err != nil {
		return 0, 0, 0, err
	}
	if header[0]&flagLong == 0 {
		return header[0], 2, uint64(header[1]), nil
	}
	if header, err = l.in.Peek(9); err != nil {
		return 0, 0, 0, err
	}
	return header[0], 9, binary.BigEndian.Uint64(header[1:]), nil
}

// takeCommand consumes a command. Only PING needs an answer.
func (l *link) takeCommand(headerBytes, size uint64) error {
	frame := make([]byte, headerBytes+size)
	if _, err := io.ReadFull(l.in, frame); err != nil {
		return err
	}
	const timeToLiveBytes = 2
	if body, ok := bytes.CutPrefix(frame[headerBytes:], []byte("\x04PING")); ok && len(body) >= timeToLiveBytes {
		select {
		case l.pings <- body[timeToLiveBytes:]:
		default: // An answer is already on its way.
		}
	}
	return nil
}

func (l *link) Write(p []byte) (int, error) {
	n, err := l.out.Write(p)
	if err == nil && !l.established {
		err = l.flush()
	}
	return n, err
}

func (l *link) flush() error { return l.out.Flush() }

// stallWriter fails when the peer stops reading, but not when it merely takes a large message slowly.
type stallWriter struct {
	conn  net.Conn
	stall time.Duration
}

func (w stallWriter) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		if err = w.conn.SetWriteDeadline(time.Now().Add(w.stall)); err == nil {
			var n int
			n, err = w.conn.Write(p[written:min(len(p), written+writeChunk)])
			written += n
		}
	}
	return written, err
}
