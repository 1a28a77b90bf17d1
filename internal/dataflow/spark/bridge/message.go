// Package bridge runs a small Java bridge on Apache Spark, and speaks to it from the driver and from workers.
//
// It deals in bytes and numbers. What they mean is the business of package spark.
package bridge

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"sync"
)

// message is what passes between Go and Java. Its first number identifies a call or a conversation.
type message struct {
	kind    int32
	numbers []int64
	parts   [][]byte
}

// The kinds, as in Message.java. Each comment gives the numbers after the first, and then the parts.
const (
	kindDone   int32 = iota + 1 // Ends a call. A conversation's has its last frames and then its report.
	kindFailed                  // ; the reason, and for a conversation its report.
	kindResult                  // partition; frames.
	kindReport                  // ; a worker's report.

	kindBlob       // blob; from the driver, its data.
	kindPreamble   // ; its data.
	kindDefine     // See Driver.Define.
	kindName       // handle; name.
	kindPersist    // handle; level.
	kindForget     // handle.
	kindForgetBlob // blob.
	kindRun        // handle, partitions; description.
	kindCheckpoint // handle of the copy, handle of the data set; description.
	kindCancel     // call.
	kindStorage    // whether to list blocks. See Driver.Status.
	kindFile       // ; a request of package files.

	kindOpen   // partition, count of preambles, handles; the preambles, then a recipe and a name for each handle.
	kindPull   // Asks a conversation for frames.
	kindFrames // ; frames, with more to come.
	kindRead   // stream, handle, partition.
	kindFinish // Ends a task, and is echoed.

	kindQuestion // ; a worker's question, on its way to the driver.
	kindAnswer   // question, kindDone or kindFailed; the answer or the reason.
)

// channel is one end of a stream of messages. Any goroutine may send.
type channel struct {
	in  *bufio.Reader
	mu  sync.Mutex
	out *bufio.Writer
}

func newChannel(in io.Reader, out io.Writer) *channel {
	return &channel{in: bufio.NewReaderSize(in, 64<<10), out: bufio.NewWriterSize(out, 64<<10)}
}

// maxPart is a little under the size of Java's largest array.
const maxPart = math.MaxInt32 - 64

func checkSize(part []byte) error {
	if len(part) > maxPart {
		return fmt.Errorf("one value takes %d MB, and Spark can carry at most 2 GB in a piece; use more partitions or blocks", len(part)>>20)
	}
	return nil
}

func (c *channel) send(m message) error {
	for _, part := range m.parts {
		if err := checkSize(part); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// The writer keeps its first error for Flush.
	_ = binary.Write(c.out, binary.BigEndian, []int32{m.kind, int32(len(m.numbers)), int32(len(m.parts))})
	_ = binary.Write(c.out, binary.BigEndian, m.numbers)
	for _, part := range m.parts {
		_ = binary.Write(c.out, binary.BigEndian, int32(len(part)))
		_, _ = c.out.Write(part)
	}
	return c.out.Flush()
}

func (c *channel) receive() (message, error) {
	head := make([]int32, 3)
	if err := binary.Read(c.in, binary.BigEndian, head); err != nil {
		return message{}, err
	}
	m := message{head[0], make([]int64, head[1]), make([][]byte, head[2])}
	err := binary.Read(c.in, binary.BigEndian, m.numbers)
	for i := 0; i < len(m.parts) && err == nil; i++ {
		var size int32
		if err = binary.Read(c.in, binary.BigEndian, &size); err == nil {
			m.parts[i] = make([]byte, size)
			_, err = io.ReadFull(c.in, m.parts[i])
		}
	}
	return m, err
}

// ShuffleKeySize is the length of the key that starts each frame of a shuffle.
const ShuffleKeySize = 8

// AppendShuffleKey starts a frame of a shuffle. Its reader gets frames in the order of their writers, and then of their
// writing. A partition's number takes 17 bits.
func AppendShuffleKey(frame []byte, target, writer, sequence int) []byte {
	return binary.BigEndian.AppendUint64(frame, uint64(target)<<46|uint64(writer)<<29|uint64(sequence))
}
