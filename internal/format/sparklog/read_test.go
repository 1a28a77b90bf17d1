package sparklog

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func release(id int) string {
	return fmt.Sprintf(`{"Event":"SparkListenerUnpersistRDD","RDD ID":%d}`+"\n", id)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

// read writes files into a folder, and gives the ID in each of its events or else the error.
func read(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var ids []int
	if _, err := Read(dir, func(e *Event) error { ids = append(ids, e.RDDID); return nil }); err != nil {
		return strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "")
	}
	return fmt.Sprint(ids)
}

func TestFilesAndFolders(t *testing.T) {
	type files = map[string]string
	rolling := files{"appstatus_a.inprogress": "", ".events_1_a.crc": "x"}
	for i := 1; i <= 11; i++ {
		rolling[fmt.Sprintf("events_%d_a", i)] = release(i)
	}
	for _, c := range []struct {
		files files
		want  string
	}{
		{rolling, "[1 2 3 4 5 6 7 8 9 10 11]"},
		{files{"events_1_a": release(1), "events_2_a": release(9), "events_2_a.compact": release(2), "events_3_a": release(3)}, "[2 3]"},
		{files{"events_1_a": release(1), "events_3_a": release(3)}, "events_2 of the rolling log is missing"},
		{files{"events_1_a": release(1) + `{"Eve`, "events_2_a": release(2)}, "events_1_a:2: the log is damaged"},
		{files{"a": release(1), "b": release(2)}, "name one log, such as b"},
		{files{}, "has no event log"},
		{files{"a": "\ufeff" + strings.ReplaceAll(release(1)+"\n"+release(2), "\n", "\r\n")}, "[1 2]"},
		{files{"a.gz": gzipped(release(1))}, "[1]"},
		{files{"a": `{"Event":"com.example.Own","RDD ID":"x","Stage Info":[]}` + "\n" + `{"RDD ID": 2, "Event": "SparkListenerUnpersistRDD"}`}, "[2]"},
		{files{"a": release(1) + `{"Event":"SparkListenerUnp`}, "[1]"},
		{files{"a": release(1) + `{"Event":tru` + "\n"}, "[1]"},
		{files{"a.inprogress": ""}, "[]"},
		{files{"a": ""}, "not a Spark event log"},
		{files{"a": "user,item\n"}, "a:1: not a Spark event log"},
		{files{"a": `{"user":1}`}, "a:1: not a Spark event log"},
		{files{"a": release(1) + `{"Event":"Spark` + "\n" + release(2)}, "a:2: the log is damaged"},
		{files{"a": release(1) + "\n" + `{"Event":"Other",}`}, "a:3: the log is damaged"},
		{files{"a": release(1) + "[1]\n"}, "a:2: the log is damaged"},
		{files{"a": `{"Event":"SparkListenerUnpersistRDD","RDD ID":"x"}`}, `a:1: the log is damaged: "RDD ID"`},
		{files{"a.lzf": "ZV\x00"}, "lzf"},
		{files{"a.zip": "PK\x03\x04"}, "unzip it"},
	} {
		if got := read(t, c.files); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.files, got, c.want)
		}
	}
}

func TestSparksCodecsWhenCutOrDamaged(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for name, events := range map[string]int{"leak-fixed.lz4": 106, "dataframe-cache.snappy": 99, "als.zstd": 133} {
		whole, err := os.ReadFile(filepath.Join("../../../engine/eventlog/testdata/planted", name))
		if err != nil {
			t.Fatal(err)
		}
		count := func(data []byte) int {
			got := read(t, map[string]string{"a.inprogress": string(data)})
			if !strings.HasPrefix(got, "[") {
				t.Fatalf("%d bytes of %s: %s", len(data), name, got)
			}
			return len(strings.Fields(got))
		}
		if got, half := count(whole), count(whole[:len(whole)/2]); got != events || half < events/5 || half >= events {
			t.Errorf("%s has %d events and its half %d, want %d", name, got, half, events)
		}
		for range 3 {
			count(whole[:8+random.Intn(len(whole)-8)])
		}
		damaged := slices.Clone(whole)
		copy(damaged[len(whole)/2:], bytes.Repeat([]byte{0xff}, 64))
		if got := read(t, map[string]string{"a": string(damaged)}); !strings.HasPrefix(got, "a:") || !strings.Contains(got, "damaged") {
			t.Errorf("%s, damaged: %s", name, got)
		}
	}
}
