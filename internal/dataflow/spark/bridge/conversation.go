package bridge

import "context"

// Conversation is the computing of one partition of one RDD.
type Conversation struct {
	// Ctx ends with Spark's task.
	Ctx       context.Context
	Partition int
	// Preambles are those that this worker has not been given before.
	Preambles [][]byte
	// Recipes has the RDD's, and then those of the ancestors that are to be computed with it.
	Recipes []Recipe

	worker *Worker
	id     int64
	pulled chan struct{}
	frames [][]byte
	size   int
}

// Recipe is what the driver said of an RDD.
type Recipe struct {
	Handle int
	Data   []byte
	Name   string
}

// FrameBytes is enough to make the cost of a turn, and of an object in Java, negligible.
const FrameBytes = 256 << 10

func (c *Conversation) awaitPull() error {
	select {
	case <-c.pulled:
	case <-c.Ctx.Done():
	}
	return c.Ctx.Err()
}

// Emit takes over a frame, and may wait until Spark wants more.
func (c *Conversation) Emit(frame []byte) error {
	if err := checkSize(frame); err != nil {
		return err
	}
	if c.frames, c.size = append(c.frames, frame), c.size+len(frame); c.size < FrameBytes {
		return nil
	}
	c.say(kindFrames, c.frames)
	c.frames, c.size = nil, 0
	return c.awaitPull()
}

// End sends the last frames and a report for the driver.
func (c *Conversation) End(report []byte) { c.say(kindDone, append(c.frames, report)) }

// Fail fails Spark's task.
func (c *Conversation) Fail(reason string, report []byte) {
	c.say(kindFailed, [][]byte{[]byte(reason), report})
}

func (c *Conversation) say(kind int32, parts [][]byte) {
	if c.Ctx.Err() == nil {
		_ = c.worker.channel.send(message{kind, []int64{c.id}, parts}) // If the executor has gone, Serve finds out.
	}
}

// Read returns a function that gives the frames of a partition of an input, and then nil.
func (c *Conversation) Read(handle, partition int) func() ([]byte, error) {
	numbers := []int64{c.worker.ids.Add(1), int64(handle), int64(partition)}
	last := message{kind: kindFrames}
	return func() (frame []byte, err error) {
		for len(last.parts) == 0 {
			if last.kind != kindFrames {
				return nil, nil
			}
			if last, err = c.worker.ask(c.Ctx, kindRead, numbers); err != nil {
				return nil, err
			}
		}
		frame, last.parts = last.parts[0], last.parts[1:]
		return frame, nil
	}
}
