package files

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"
)

// Bridge has HadoopFiles.java serve a request. It may be called concurrently, and the reply is the caller's to keep.
type Bridge func(request []byte) (reply []byte, err error)

var bridges struct {
	sync.Mutex
	set []*Bridge
}

// SetBridge sends paths with a scheme to call until restore is called. Of several bridges, the latest serves.
func SetBridge(call func(request []byte) (reply []byte, err error)) (restore func()) {
	bridge := new(Bridge(call))
	bridges.Lock()
	defer bridges.Unlock()
	bridges.set = append(bridges.set, bridge)
	return func() {
		bridges.Lock()
		defer bridges.Unlock()
		bridges.set = slices.DeleteFunc(bridges.set, func(b *Bridge) bool { return b == bridge })
	}
}

func currentBridge() Bridge {
	bridges.Lock()
	defer bridges.Unlock()
	if len(bridges.set) == 0 {
		return nil
	}
	return *bridges.set[len(bridges.set)-1]
}

// An operation is the first byte of a request. HadoopFiles.java lists the fields that follow.
type operation byte

const (
	opStat operation = iota
	opList
	opOpen
	opRead
	opCreate
	opWrite
	opClose
	opRename
	opRemove
	opRemoveAll
	opMkdir
)

type request []byte

func (op operation) request() request    { return request{byte(op)} }
func (r request) number(n int64) request { return binary.BigEndian.AppendUint64(r, uint64(n)) }
func (r request) text(s string) request  { return append(r.number(int64(len(s))), s...) }

// reply is what remains to be read of one. Past its end it gives zeros.
type reply struct{ rest []byte }

func (r *reply) take(n int64) (taken []byte) {
	n = min(max(n, 0), int64(len(r.rest)))
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reply) number() (n int64) {
	for _, b := range r.take(8) {
		n = n<<8 | int64(b)
	}
	return n
}

func (r *reply) text() string { return string(r.take(r.number())) }

// The first byte of a reply.
const (
	statusOK byte = iota
	statusMissing
	statusExists
	statusDenied
)

// refusal is Hadoop's message, with the status that classifies it.
type refusal struct {
	status  byte
	message string
}

func (r refusal) Error() string { return r.message }

func (r refusal) Is(target error) bool {
	return r.status == statusDenied && errors.Is(target, fs.ErrPermission)
}

// MayPass reports whether Hadoop failed for some other reason than that a file is missing, taken or forbidden.
func MayPass(err error) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && r.status != statusDenied
}

func (b Bridge) ask(r request) (*reply, error) {
	data, err := b(r)
	if err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, errors.New("the bridge to Hadoop gave an empty reply")
	}
	switch data[0] {
	case statusOK:
		return &reply{data[1:]}, nil
	case statusMissing:
		return nil, fs.ErrNotExist
	case statusExists:
		return nil, fs.ErrExist
	}
	return nil, refusal{data[0], string(data[1:])}
}

type info struct {
	name           string
	mode           fs.FileMode
	size, modified int64
}

func (r *reply) info() info {
	i := info{name: r.text(), mode: fs.ModeIrregular}
	switch r.number() {
	case 0:
		i.mode = 0
	case 1:
		i.mode = fs.ModeDir
	}
	i.size, i.modified = r.number(), r.number()
	return i
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) ModTime() time.Time { return time.UnixMilli(i.modified) }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Sys() any           { return nil }

func (b Bridge) stat(name string) (fs.FileInfo, error) {
	r, err := b.ask(opStat.request().text(name))
	if err != nil {
		return nil, err
	}
	return r.info(), nil
}

func (b Bridge) list(name string) (entries []fs.DirEntry, _ error) {
	r, err := b.ask(opList.request().text(name))
	if err != nil {
		return nil, err
	}
	for len(r.rest) > 0 {
		entries = append(entries, fs.FileInfoToDirEntry(r.info()))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}
