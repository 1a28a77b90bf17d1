package ship

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
)

// Packet is a value on its way to workers.
type Packet struct {
	Data []byte
	// Needs are the shared objects that the value points to, at any depth.
	Needs []*Blob
}

// Blob is a shared object as it was when it was first packed.
type Blob struct {
	ID int64
	Packet
}

// Outbox is the driver's end. It is safe for concurrent use, and its zero value is ready.
type Outbox struct {
	ids       atomic.Int64
	blobs     register[*Blob]
	originals sync.Map // From an ID to an identity.
}

// Pack encodes a value for workers.
func (o *Outbox) Pack(v any, handles Handles) (Packet, error) {
	p := &packing{Outbox: o}
	data, err := port{p, handles}.pack(v)
	slices.SortFunc(p.needs, func(a, b *Blob) int { return int(a.ID - b.ID) })
	return Packet{data, slices.Compact(p.needs)}, err
}

// Unpack decodes what a worker has sent. A shared object that has died meanwhile is nil.
func (o *Outbox) Unpack(data []byte) (any, error) { return port{shelf: returning{o}}.unpack(data) }

type packing struct {
	*Outbox
	needs []*Blob
}

func (p *packing) put(object reflect.Value) (int64, error) {
	blob, ok := p.blobs.load(object)
	if !ok {
		packet, err := p.Pack(contentOf(object), nil)
		if err != nil {
			return 0, err
		}
		id, originals := p.ids.Add(1), &p.originals
		originals.Store(id, identify(object))
		blob = p.blobs.store(object, &Blob{id, packet}, func() { originals.Delete(id) })
	}
	p.needs = append(append(p.needs, blob), blob.Needs...)
	return blob.ID, nil
}

func (p *packing) get(id int64, t reflect.Type) (reflect.Value, error) {
	return returning{p.Outbox}.get(id, t)
}

type returning struct{ *Outbox }

func (returning) put(reflect.Value) (int64, error) { return 0, nil }

func (r returning) get(id int64, t reflect.Type) (reflect.Value, error) {
	if original, ok := r.originals.Load(id); ok {
		return pointerTo(t, original.(identity).address.Value()), nil
	}
	return reflect.Value{}, nil
}
