package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/bitpack"
)

// cursor is the unread part of a page.
type cursor []byte

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(*c) {
		damaged("a page ends too soon")
	}
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

// prefixed takes bytes that follow their length.
func (c *cursor) prefixed() []byte { return c.take(int(binary.LittleEndian.Uint32(c.take(4)))) }

func (c *cursor) uvarint() uint64 {
	x, n := binary.Uvarint(*c)
	if n <= 0 {
		damaged("a page ends too soon")
	}
	*c = (*c)[n:]
	return x
}

func (c *cursor) varint() int64 {
	x := c.uvarint()
	return int64(x>>1) ^ -int64(x&1)
}

// count takes a number of values, which no page has more than 2³¹ of.
func (c *cursor) count() int {
	n := c.uvarint()
	if n >= 1<<32 {
		damaged("a page gives a count of %d", n)
	}
	return int(n)
}

// unpackAtOnce is a multiple of eight, so that it fills whole bytes at any width.
const unpackAtOnce = 1024

// unpack takes n values, or as many as are left: a writer need not fill the last run of a page.
func unpack[T int32 | int64](c *cursor, into []T, width int) []T {
	if width == 0 {
		clear(into)
		return into
	}
	if into = into[:min(len(into), len(*c)*8/width)]; len(into) == 0 {
		damaged("a page ends too soon")
	}
	bitpack.Unpack(into, c.take(bitpack.ByteCount(uint(len(into)*width))), uint(width))
	return into
}

// runs decodes the mixture of repeated and bit-packed numbers that holds levels, booleans and dictionary indices.
type runs struct {
	data     cursor
	width    int
	value    int32
	repeated int // How often value is still to come.
	packed   int // How many values of a packed run are still in data.
	unpacked []int32
	buffer   []int32
}

func (r *runs) reset(data []byte, width int) {
	if width > 32 {
		damaged("a page has indices of %d bits", width)
	}
	*r = runs{data: data, width: width, buffer: r.buffer}
}

// next returns from one to limit values: those listed, or if that is nil then r.value n times.
func (r *runs) next(limit int) (listed []int32, n int) {
	for r.repeated == 0 && len(r.unpacked) == 0 {
		r.advance()
	}
	if r.repeated > 0 {
		n = min(limit, r.repeated)
		r.repeated -= n
		return nil, n
	}
	n = min(limit, len(r.unpacked))
	listed, r.unpacked = r.unpacked[:n], r.unpacked[n:]
	return listed, n
}

func (r *runs) advance() {
	if r.packed > 0 {
		if r.buffer == nil {
			r.buffer = make([]int32, unpackAtOnce)
		}
		r.unpacked = unpack(&r.data, r.buffer[:min(r.packed, unpackAtOnce)], r.width)
		r.packed -= len(r.unpacked)
	} else if header := r.data.count(); header&1 == 1 {
		r.packed = header >> 1 * 8
	} else {
		var value [4]byte
		copy(value[:], r.data.take((r.width+7)/8))
		r.value, r.repeated = int32(binary.LittleEndian.Uint32(value[:])), header>>1
	}
}

// levels fills a slice with levels up to highest.
func (r *runs) levels(into []uint8, highest uint8) {
	for len(into) > 0 {
		listed, n := r.next(len(into))
		top := int32(0)
		if listed == nil {
			top = r.value
			fill(into[:n], uint8(top))
		}
		for i, level := range listed {
			into[i], top = uint8(level), max(top, level)
		}
		if into = into[n:]; top > int32(highest) {
			damaged("a page has a level of %d", top)
		}
	}
}

// lookUp fills a slice with the entries of a dictionary at the next indices.
func lookUp[T any](r *runs, into, dictionary []T) {
	for len(into) > 0 {
		listed, n := r.next(len(into))
		if listed == nil {
			fill(into[:n], entry(dictionary, r.value))
		}
		for i, to := 0, into[:len(listed)]; i < len(to); i++ {
			to[i] = entry(dictionary, listed[i])
		}
		into = into[n:]
	}
}

var pastDictionary = bailout{fmt.Errorf("%w: a page refers past the end of its dictionary", errDamaged)}

func entry[T any](dictionary []T, i int32) T {
	if uint(i) >= uint(len(dictionary)) {
		panic(pastDictionary)
	}
	return dictionary[i]
}

func fill[T any](s []T, value T) {
	for n := copy(s, []T{value}); n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// appendRuns encodes numbers of a width as runs decodes them.
func appendRuns[T uint8 | int32](to []byte, values []T, width int) []byte {
	const longRun = 16
	from := 0
	for at := 0; at+longRun <= len(values); {
		end := at + 1
		for end < len(values) && values[end] == values[at] {
			end++
		}
		if end-at < longRun {
			at += 8 // Only the last packed run may end within a group of eight.
			continue
		}
		to = binary.AppendUvarint(appendPacked(to, values[from:at], width), uint64(end-at)<<1)
		to = binary.LittleEndian.AppendUint32(to, uint32(values[at]))[:len(to)+(width+7)/8]
		from, at = end, end
	}
	return appendPacked(to, values[from:], width)
}

func appendPacked[T uint8 | int32](to []byte, values []T, width int) []byte {
	if len(values) == 0 {
		return to
	}
	return appendBits(binary.AppendUvarint(to, uint64(len(values)+7)/8<<1|1), values, width)
}

// appendBits packs values, with zeros up to a multiple of eight.
func appendBits[T uint8 | int32](to []byte, values []T, width int) []byte {
	end := len(to) + (len(values)+7)/8*width
	var pending uint64
	held := 0
	for _, value := range values {
		if pending, held = pending|uint64(value)<<(held&31), held+width; held >= 32 {
			to, pending, held = binary.LittleEndian.AppendUint32(to, uint32(pending)), pending>>32, held-32
		}
	}
	for ; len(to) < end; pending >>= 8 {
		to = append(to, byte(pending))
	}
	return to
}

// deltas decodes DELTA_BINARY_PACKED. It works in 64 bits for any column, since DuckDB gives differences of 32-bit
// integers 33 bits.
type deltas struct {
	data             cursor
	left             int // How many values have not been unpacked.
	parts, partSize  int // A block's miniblocks, and the values in each.
	widths           []byte
	width, partLeft  int
	least, previous  int64
	unpacked, buffer []int64
}

func newDeltas(data cursor, limit int) *deltas {
	d := &deltas{data: data, buffer: make([]int64, unpackAtOnce)}
	blockSize := d.data.count()
	d.parts, d.left, d.previous = d.data.count(), d.data.count(), d.data.varint()
	if d.partSize = blockSize / max(d.parts, 1); d.parts == 0 || d.partSize == 0 || d.partSize%8 != 0 || d.left > limit {
		damaged("a page of differences has a wrong heading")
	}
	if d.left > 0 {
		d.unpacked, d.left = append(d.buffer[:0], d.previous), d.left-1
	}
	return d
}

func (d *deltas) read(into []int64) {
	for len(into) > 0 {
		if len(d.unpacked) == 0 {
			d.advance()
		}
		n := copy(into, d.unpacked)
		into, d.unpacked = into[n:], d.unpacked[n:]
	}
}

func (d *deltas) advance() {
	if d.partLeft == 0 && len(d.widths) == 0 {
		d.least, d.widths = d.data.varint(), d.data.take(d.parts)
	}
	if d.partLeft == 0 {
		d.width, d.widths, d.partLeft = int(d.widths[0]), d.widths[1:], d.partSize
	}
	if d.left == 0 || d.width > 64 {
		damaged("a page of differences ends too soon")
	}
	all := unpack(&d.data, d.buffer[:min(d.partLeft, unpackAtOnce)], d.width)
	d.unpacked = all[:min(len(all), d.left)]
	d.partLeft, d.left = d.partLeft-len(all), d.left-len(d.unpacked)
	sum := d.previous
	for i, difference := range d.unpacked {
		sum += d.least + difference
		d.unpacked[i] = sum
	}
	d.previous = sum
}

// splitLengths returns the lengths at the start of some data, the greatest of them, and what follows them.
func splitLengths(data cursor, limit int) (lengths *deltas, greatest int, rest cursor) {
	d := newDeltas(data, limit)
	for {
		for _, length := range d.unpacked {
			greatest = max(greatest, int(int32(length)))
		}
		if d.left == 0 {
			d.data.take(min(d.partLeft*d.width/8, len(d.data)))
			return newDeltas(data, limit), greatest, d.data
		}
		d.advance()
	}
}
