package record_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/sluice/sluice/engine"
)

type stop struct {
	Name string  `parquet:"name"`
	Legs []int64 `parquet:"legs,list"`
}

type storedTrip struct {
	ID     uint64           `parquet:"trip_id"`
	Unused string           `parquet:"unused,zstd"`
	Fare   int64            `parquet:"fare,decimal(2:10)"`
	Day    int32            `parquet:"day,date"`
	Start  int64            `parquet:"start,timestamp(microsecond)"`
	End    deprecated.Int96 `parquet:"end"`
	Tip    *float32         `parquet:"tip,optional,gzip"`
	Stops  []stop           `parquet:"stops,list"`
	Extras map[string]int32 `parquet:"extras"`
}

type trip struct {
	Tip             engine.Optional[float64]
	TripID          uint64
	fare            float64
	Day, Start, End time.Time
	Stops           []stop
	Extras          map[string]int8
}

func TestParquet(t *testing.T) {
	tip, end := float32(1.5), deprecated.Int96{1e9, 0, 2440589}
	var stored bytes.Buffer
	must(t, library.Write(&stored, []storedTrip{
		{math.MaxUint64, "x", -1234, 1, 86_401e6, end, &tip, []stop{{"a", []int64{1, 2}}, {"b", nil}, {"c", []int64{3}}}, map[string]int32{"bags": 2}},
		{ID: 2, End: end},
		{ID: 3, End: end, Extras: map[string]int32{"bags": 300}},
	}, library.MaxRowsPerRowGroup(2)))
	sc, path := open(t), file(t, stored.String())
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "_SUCCESS"), nil, 0o600))

	at := func(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }
	var bad engine.BadRows
	trips := engine.ReadParquet[trip](sc, filepath.Dir(path), engine.SkipBadRows(&bad))
	gives(t, "trips", trips, []trip{
		{engine.Optional[float64]{Value: 1.5, Present: true}, math.MaxUint64, -12.34, at(86_400), at(86_401), at(86_401),
			[]stop{{"a", []int64{1, 2}}, {"b", []int64{}}, {"c", []int64{3}}}, map[string]int8{"bags": 2}},
		{TripID: 2, Day: at(0), Start: at(0), End: at(86_401), Stops: []stop{}, Extras: map[string]int8{}},
	})
	if trips.NumPartitions() != 2 || bad.Count() != 1 {
		t.Errorf("%v, %v", trips, &bad)
	}
	fails(t, engine.ReadParquet[trip](sc, path), `f: row 3: column "Extras": key "bags": "300" does not fit in 8 bits`)
	fails(t, engine.ReadParquet[sale](sc, path), `there is no column "OrderID"`)
	fails(t, engine.ReadParquet[trip](sc, file(t, stored.String()[:100])), "not a whole Parquet file")
}
