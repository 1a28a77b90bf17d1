package ship

import (
	"maps"
	"reflect"
	"sync"
)

// Inbox is a worker's end. It keeps the shared objects that recent tasks have used.
type Inbox struct {
	fetch func(id int64) ([]byte, error)
	ids   register[int64]

	mu    sync.Mutex
	kept  map[int64]*arrival
	tasks int
}

type arrival struct {
	object  reflect.Value
	size    int
	lastUse int
}

// NewInbox takes the function that fetches the data of a Blob.
func NewInbox(fetch func(id int64) ([]byte, error)) *Inbox {
	return &Inbox{fetch: fetch, kept: map[int64]*arrival{}}
}

// Unpack decodes the data of a Packet.
func (in *Inbox) Unpack(data []byte, handles Handles) (any, error) {
	return port{in, handles}.unpack(data)
}

// Pack encodes a value for the driver.
func (in *Inbox) Pack(v any) ([]byte, error) { return port{shelf: in}.pack(v) }

func (in *Inbox) put(object reflect.Value) (int64, error) {
	id, _ := in.ids.load(object)
	return id, nil
}

func (in *Inbox) get(id int64, t reflect.Type) (reflect.Value, error) {
	if t == reflect.TypeFor[*Lazy]() {
		return reflect.ValueOf(&Lazy{load: func() (any, error) {
			a, err := in.load(id, t)
			if err != nil {
				return nil, err
			}
			return a.object.Interface().(*Lazy).value, nil
		}}), nil
	}
	in.mu.Lock()
	a := in.kept[id]
	in.mu.Unlock()
	if a == nil {
		var err error
		if a, err = in.load(id, t); err != nil {
			return reflect.Value{}, err
		}
		in.ids.store(a.object, id, func() {})
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.kept[id], a.lastUse = a, in.tasks
	return a.object, nil
}

func (in *Inbox) load(id int64, t reflect.Type) (*arrival, error) {
	data, err := in.fetch(id)
	if err != nil {
		return nil, err
	}
	content, err := in.Unpack(data, nil)
	if err != nil {
		return nil, err
	}
	return &arrival{object: arrive(content, t), size: len(data)}, nil
}

// EndTask forgets objects that have gone unused, the larger the sooner.
func (in *Inbox) EndTask() {
	const soonest, latest, byteTasks = 16, 4096, 256 << 20
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.tasks++; in.tasks%soonest == 0 {
		maps.DeleteFunc(in.kept, func(_ int64, a *arrival) bool {
			return in.tasks-a.lastUse > min(max(soonest, byteTasks/(1+a.size)), latest)
		})
	}
}
