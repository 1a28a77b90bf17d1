package record

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

func TestTheQuickWayAgrees(t *testing.T) {
	type row struct {
		N int64
		S string
		X float64
		P *int8
	}
	pieces := []string{"", "0", "7", "12", "4096", "9999999", "12345678", ".", ".5", "-", " ", "é", "\u00a0", "\xff", `"`, "a", ",", ":", "/", "e"}
	random, read := rand.New(rand.NewPCG(5, 6)), 0
	for _, format := range []textfile.Format{{}, {Lossless: true}, {Numbers: textfile.Numbers{Comma: true, Stated: true}}} {
		c, err := NewCSV(reflect.TypeFor[row](), format)
		if err != nil {
			t.Fatal(err)
		}
		table := c.newTable(";", 0, strings.Split("n;s;other;x;p", ";"), []int{0, 1, 3, 4})
		quick := table.quickParser()
		for range 30_000 {
			cells := []string{"1", "", "", "2", "", ""}[:4+(random.IntN(20)+17)/18]
			for range random.IntN(7) {
				cells[random.IntN(len(cells))] += pieces[random.IntN(1+random.IntN(len(pieces)))]
			}
			if random.IntN(4) == 0 {
				cells[0], cells[3] = cells[0][1:], cells[3][1:]
			}
			var got, want row
			record := strings.Join(cells, ";")
			ok, fault := quick(record, unsafe.Pointer(&got))
			if wantOK, wantFault := table.parse(record, unsafe.Pointer(&want)); ok != wantOK || (fault == nil) != (wantFault == nil) || ok && !reflect.DeepEqual(got, want) {
				t.Fatalf("%q: got %v, %v; want %v, %v", record, got, fault, want, wantFault)
			} else if ok {
				read++
			}
		}
	}
	if read < 10_000 {
		t.Errorf("only %d records were rows", read)
	}
}
