package textfile

import (
	"encoding/csv"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// readInPieces reads the last split first, as tasks may.
func readInPieces(t *testing.T, text string, pieces int) ([][]string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	splits, err := Splits(path, pieces)
	if err != nil {
		t.Fatal(err)
	}
	table, d := NewTable(splits, 0), Dialect{Separator: ","}
	var all [][]string
	for i := len(splits) - 1; i >= 0; i-- {
		rows, err := readSplit(table, i, d)
		if err != nil {
			return nil, err
		}
		all = append(rows, all...)
	}
	return all, nil
}

func readSplit(table *Table, i int, d Dialect) (rows [][]string, err error) {
	r, err := table.records(i, &d, 0, func() {})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		records, err := r.Next()
		if err != nil || len(records) == 0 {
			return rows, err
		}
		for _, record := range records {
			fields, err := d.Fields(nil, record.Text)
			if err != nil {
				return nil, err
			}
			rows = append(rows, fields)
		}
	}
}

func TestAnyCutGivesTheRowsThatWereWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "1,2\n", `"`, "\n", ",", `""`, "\n\"x\",\"y\"\n"}
	for round := range 60 {
		rows := make([][]string, 1+random.IntN(8))
		for i := range rows {
			rows[i] = make([]string, 3)
			for range random.IntN(9) {
				rows[i][random.IntN(3)] += parts[random.IntN(len(parts))]
			}
		}
		if round%20 == 0 {
			rows[0][1] = strings.Repeat("longer than a page\n", 12_000)
		}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.UseCRLF = round%2 == 1
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		if got, err := readInPieces(t, text.String(), 1+random.IntN(30)); err != nil || !reflect.DeepEqual(got, rows) {
			t.Fatalf("%.200q: got %.20q, %v", text.String(), got, err)
		}
	}
}

func TestAnEndlessLineIsRefusedWithoutBeingHeld(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t")
	if err := errors.Join(os.WriteFile(path, []byte("a\n"+strings.Repeat("b", sniffBytes)), 0o600), os.Truncate(path, maxLine+longLine)); err != nil {
		t.Fatal(err)
	}
	splits, err := Splits(path, 1)
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = splits[0].Head(2)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "t:2: the line is longer") || used > 8*longLine {
		t.Errorf("allocated %d bytes: %v", used, err)
	}
}

func FuzzRecords(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2", "\"a\r\nb\",c\r\n", "5\" nail,\"x\"\"\n\"\n", "\"open\n1,2\n", "\"a\"b\r\r\"\n\"", "\ufeff\"\n\""} {
		f.Add(seed, uint8(5))
	}
	f.Fuzz(func(t *testing.T, text string, pieces uint8) {
		want, wantErr := readInPieces(t, text, 1)
		got, err := readInPieces(t, text, int(pieces%16)+2)
		if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("in pieces %q, %v; whole %q, %v", got, err, want, wantErr)
		}
	})
}

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	point, comma := Numbers{Stated: true}, Numbers{Comma: true, Stated: true}
	for _, c := range []struct {
		numbers    Numbers
		text, want string
	}{
		{Numbers{}, "1.234", "1.234"}, {Numbers{}, "4,5", "4.5"}, {Numbers{}, "1,234.5", "1234.5"}, {Numbers{}, "1.234,5", "1234.5"},
		{Numbers{}, "1,234,567", "1234567"}, {Numbers{}, "1 234,5", "1234.5"}, {Numbers{}, "−2e1", "-20"}, {Numbers{}, "0,125", "0.125"},
		{Numbers{}, "1.234.567", "1234567"}, {Numbers{Comma: true}, "1,234,567", "1234567"},
		{Numbers{}, "1,234", "ambiguous"}, {Numbers{Comma: true}, "1.234", "ambiguous"}, {Numbers{Comma: true}, "1,234", "1.234"},
		{point, "1,234", "1234"}, {comma, "1.234", "1234"}, {point, "4,5", "decimal mark"}, {comma, "4.5", "decimal mark"},
		{Numbers{}, "1_0", "not a number"}, {Numbers{}, "0x1p2", "not a number"}, {Numbers{}, "1e999", "does not fit"},
	} {
		x, err := c.numbers.Float(c.text, 64)
		if err == nil && strconv.FormatFloat(x, 'f', -1, 64) != c.want || err != nil && !strings.Contains(err.Error(), " "+c.want) {
			t.Errorf("%+v: got %v, %v", c, x, err)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"7", "7.0", "-7,00", "1,000", "1.000.000", "1 000", "128", "9223372036854775808", ".", "1e3"} {
		f.Add(seed, true, false)
	}
	f.Fuzz(func(t *testing.T, text string, comma, stated bool) {
		n := Numbers{Comma: comma, Stated: stated}
		if i, err := n.Int(text, 64); err == nil {
			if x, err := n.Float(text, 64); err != nil || x != float64(i) {
				t.Errorf("%q is the integer %d but the number %v, %v", text, i, x, err)
			}
			if _, err := n.Int(text, 8); (err == nil) != (i >= math.MinInt8 && i <= math.MaxInt8) {
				t.Errorf("%q in 8 bits: %v", text, err)
			}
		}
	})
}
