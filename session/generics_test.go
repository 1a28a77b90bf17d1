package session

import (
	"context"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/bind/symbols"
	"github.com/sluice/sluice/session/internal/check"
)

// genericCode returns a package's exported generic functions and methods, named as check.Library names them.
func genericCode(pkg *types.Package) map[string]*types.Signature {
	found := map[string]*types.Signature{}
	for _, name := range pkg.Scope().Names() {
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Func:
			if object.Exported() && object.Signature().TypeParams() != nil {
				found[name] = object.Signature()
			}
		case *types.TypeName:
			if named, ok := object.Type().(*types.Named); ok && object.Exported() && named.TypeParams() != nil {
				for method := range named.Methods() {
					if method.Exported() {
						found[name+"."+method.Name()] = method.Signature()
					}
				}
			}
		}
	}
	return found
}

// outline writes a signature with its type parameters numbered and without names of parameters.
func outline(s *types.Signature) string {
	var parts, names []string
	for _, list := range []*types.TypeParamList{s.RecvTypeParams(), s.TypeParams()} {
		for parameter := range list.TypeParams() {
			names = append(names, parameter.Obj().Name())
			parts = append(parts, parameter.Constraint().Underlying().String())
		}
	}
	if s.Recv() != nil {
		parts = append(parts, s.Recv().Type().String())
	}
	for _, tuple := range []*types.Tuple{s.Params(), s.Results()} {
		parts = append(parts, "|")
		for v := range tuple.Variables() {
			parts = append(parts, v.Type().String())
		}
	}
	text := strings.ReplaceAll(strings.Join(parts, " "), bind.Module+"/session/internal/bind/generic/", "")
	text = strings.ReplaceAll(text, "interface{}", "any")
	return regexp.MustCompile(`[\w.]+`).ReplaceAllStringFunc(text, func(word string) string {
		if i := slices.Index(names, word); i >= 0 {
			return "$" + string(rune('0'+i))
		}
		return word
	})
}

func TestAllGenericCodeHasABody(t *testing.T) {
	count := 0
	for path := range symbols.Packages {
		pkg, err := bind.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		bodies, err := check.Library(path)
		if err != nil {
			t.Error(err)
		}
		for name, signature := range genericCode(pkg) {
			count++
			if bodies[name] == nil {
				t.Errorf("%s.%s has no body", path, name)
			} else if got, want := outline(bodies[name].Signature), outline(signature); got != want {
				t.Errorf("the body of %s.%s is declared as\n%s, want\n%s", path, name, got, want)
			}
		}
	}
	if count < 80 {
		t.Errorf("found only %d generic functions", count)
	}
}

const genericDeclarations = `
type ID int
type IDs []ID
type P struct { Name string; Age int }
type Fault struct{ Code int }
func (f *Fault) Error() string { return "fault" }
func byAge(a, b P) int { return cmp.Compare(a.Age, b.Age) }
func people() []P { return []P{{"c", 3}, {"a", 1}, {"b", 3}} }
func try(f func()) { defer func() { fmt.Println(recover()) }(); f() }`

func TestGenericLibrariesInCells(t *testing.T) {
	n := newNotebook(t)
	n.expect(genericDeclarations, "")
	for _, c := range [][2]string{
		{`s := IDs{3, 1, 2, 2}; slices.Sort(s); fmt.Println(s, slices.Min(s), slices.Max(s), slices.Index(s, 2), slices.IsSorted(s))`, "[1 2 2 3] 1 3 1 true"},
		{`fmt.Println(slices.BinarySearch(s, 3)); fmt.Printf("%T %v", slices.Compact(s), s)`, "3 true\nmain.IDs [1 2 3 0]"},
		{`slices.SortFunc(s, func(a, b ID) int { return int(b - a) }); fmt.Println(s, slices.Compare(s, s[:1]), slices.Equal(s, slices.Clone(s)))`, "[3 2 1 0] 1 true"},
		{`fmt.Println(slices.Insert(s, 1, 7), slices.Repeat(s[:1], 2), slices.Concat(s, s[:1]), cap(slices.Clip(slices.Grow(s, 9))))`, "[3 7 2 1 0] [3 3] [3 2 1 0 3] 4"},
		{`fmt.Println(slices.Delete(IDs{1, 2, 3}, 0, 1), slices.Replace(IDs{1, 2}, 0, 1, 8, 9), slices.Clone(IDs(nil)) == nil, slices.Concat[IDs]() == nil)`, "[2 3] [8 9 2] true true"},
		{`try(func() { _ = slices.Delete(s, 2, 9) }); try(func() { slices.Min(IDs{}) })`, "runtime error: slice bounds out of range [:9:4]\nslices.Min: empty list"},
		{`ps := people(); slices.SortStableFunc(ps, byAge); slices.Reverse(ps); fmt.Println(ps, slices.Contains(ps, P{"a", 1}), slices.MinFunc(ps, byAge), slices.MaxFunc(ps, byAge))`, "[{b 3} {c 3} {a 1}] true {a 1} {b 3}"},
		{`fmt.Println(slices.SortedFunc(slices.Values(ps), byAge), slices.Collect(slices.Chunk(s, 3)), slices.IsSortedFunc(ps, byAge))`, "[{a 1} {b 3} {c 3}] [[3 2 1] [0]] false"},
		{`for i, p := range slices.Backward(ps) { fmt.Print(i, p); if i == 1 { break } }`, "2 {a 1}1 {c 3}"},
		{`fmt.Println(slices.DeleteFunc(people(), func(p P) bool { return p.Age == 1 }), slices.ContainsFunc(s, func(i ID) bool { return i > 2 }))`, "[{c 3} {b 3}] true"},
		{`try(func() { slices.SortFunc(ps, func(a, b P) int { panic("no") }) }); try(func() { slices.Contains([]any{s}, any(s)) })`, "no\nruntime error: comparing uncomparable type main.IDs"},
		{`ps = people(); slices.SortFunc(ps, func(a, b P) int { a.Age -= b.Age; b.Name = ""; return a.Age }); fmt.Println(ps)`, "[{a 1} {c 3} {b 3}]"},
		{`pp := []*P{{"b", 2}, {"a", 1}}; slices.SortFunc(pp, func(a, b *P) int { return a.Age - b.Age }); fmt.Println(*pp[0], slices.Index([]error{nil, io.EOF}, io.EOF))`, "{a 1} 1"},
		{`m := maps.Collect(slices.All(people())); c := maps.Clone(m); fmt.Println(slices.Sorted(maps.Keys(m)), maps.Equal(m, c), len(slices.Collect(maps.Values(m))))`, "[0 1 2] true 3"},
		{`maps.DeleteFunc(c, func(k int, _ P) bool { return k > 0 }); fmt.Println(c); maps.Copy(c, m); maps.Insert(c, maps.All(m)); fmt.Println(len(c))`, "map[0:{c 3}]\n3"},
		{`func first() ID { for v := range slices.Values(s) { defer fmt.Print("d"); return v }; return 0 }; fmt.Println(first())`, "d3"},
		{`fmt.Println(cmp.Or(ID(0), 4), cmp.Less(math.NaN(), 0), cmp.Compare("b", "a"), cmp.Compare(math.NaN(), math.NaN()))`, "4 true 1 0"},
		{`f, ok := errors.AsType[*Fault](fmt.Errorf("x: %w", &Fault{7})); _, other := errors.AsType[*fs.PathError](f); fmt.Println(f.Code, ok, other)`, "7 true false"},
		{`next, stop := iter.Pull(slices.Values(people())); fmt.Println(next())`, "{c 3} true"},
		{`fmt.Println(next()); stop(); fmt.Println(next())`, "{a 1} true\n{ 0} false"},
		{`next2, stop2 := iter.Pull2(slices.All(s)); fmt.Println(next2()); stop2(); fmt.Println(next2())`, "0 3 true\n0 0 false"},
		{`bad, _ := iter.Pull(func(func(ID) bool) { panic("inside") }); try(func() { bad() })`, "inside"},
		{`done := make(chan bool); go func() { defer close(done); n, _ := iter.Pull(func(func(ID) bool) { runtime.Goexit() }); n(); fmt.Println("on") }(); fmt.Println(<-done)`, "false"},
		{`once := sync.OnceValue(func() P { fmt.Print("once"); return P{"a", 1} }); fmt.Println(once(), once())`, "once{a 1} {a 1}"},
		{`fmt.Println(sync.OnceValues(func() (ID, error) { return 1, nil })()); fails := sync.OnceValue(func() ID { panic("p") }); try(func() { fails() }); try(func() { fails() })`, "1 <nil>\np\np"},
		{`var ap atomic.Pointer[P]; p := &P{"a", 1}; ap.Store(p); fmt.Println(ap.CompareAndSwap(nil, p), ap.Load().Age, ap.Swap(nil) == p, ap.Load() == nil)`, "false 1 true true"},
		{`h := unique.Make(P{"a", 1}); runtime.GC(); fmt.Println(h == unique.Make(*p), h == unique.Make(P{}), h.Value(), unique.Make("a").Value())`, "true false {a 1} a"},
		{`w := weak.Make(p); fmt.Println(w.Value() == p, w == weak.Make(p), weak.Pointer[P]{}.Value() == nil)`, "true true true"},
		{`seed := maphash.MakeSeed(); var mh maphash.Hash; before := mh.Sum64(); maphash.WriteComparable(&mh, *p); fmt.Println(maphash.Comparable(seed, *p) == maphash.Comparable(seed, P{"a", 1}), before == mh.Sum64())`, "true false"},
		{`fmt.Println(rand.N(ID(1)), rand.N(time.Second) < time.Second); try(func() { rand.N(0) })`, "0 true\ninvalid argument to N"},
		{`freed := make(chan ID, 1); func() { runtime.AddCleanup(&P{}, func(i ID) { freed <- i }, 5) }(); for i := 0; i < 500 && len(freed) == 0; i++ { runtime.GC(); time.Sleep(time.Millisecond) }; fmt.Println(len(freed))`, "1"},
		{`var null sql.Null[ID]; fmt.Println(sql.Scanner(&null).Scan("12")); fmt.Println(null); fmt.Println(null.Value())`, "<nil>\n{12 true}\n12 <nil>"},
		// The first test vectors of RFC 6070, and the third of RFC 5869.
		{`k, _ := pbkdf2.Key(sha1.New, "password", []byte("salt"), 1, 4); fmt.Printf("%x", k)`, "0c60c80f"},
		{`ikm := bytes.Repeat([]byte{11}, 22); prk, _ := hkdf.Extract(sha256.New, ikm, nil); k1, _ := hkdf.Expand(sha256.New, prk, "", 4); k2, _ := hkdf.Key(sha256.New, ikm, nil, "", 4); fmt.Printf("%x %x", k1, k2)`, "8da4e775 8da4e775"},
	} {
		n.expect(c[0], c[1])
	}
}

func TestSuspendedIteratorOutlivesAnInterrupt(t *testing.T) {
	n := newNotebook(t)
	n.expect(`var next func() (int, bool)`, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for started := false; !started && ctx.Err() == nil; time.Sleep(time.Millisecond) {
			n.mu.Lock()
			started = n.streams["stdout"] != ""
			n.mu.Unlock()
		}
		cancel()
	}()
	n.runContext(ctx, `next, _ = iter.Pull(func(yield func(int) bool) { for yield(1) {} }); fmt.Println(next()); for {}`)
	n.expect(`next()`, "1 true")
}

func TestGenericLibrariesInTasks(t *testing.T) {
	n := newNotebook(t)
	n.expect(`type P struct{ A int }
		xs, m, r := []int{3, 1, 2}, map[int]int{1: 2}, engine.Parallelize(sc, []int{1, 2})
		h, once, keys := unique.Make(P{1}), sync.OnceValue(func() int { return 5 }), maps.Keys(m)`, "")
	inTasks := func(body string) string {
		return n.run(`fmt.Println(engine.Map(r, func(i int) string { ` + body + ` }).Collect())`).String()
	}
	for body, want := range map[string]string{
		`c := slices.Clone(xs); slices.Sort(c); return fmt.Sprint(c[i], slices.Max(xs))`:                   "[2 3 3 3]",
		`c := maps.Clone(m); c[3] = i; return fmt.Sprint(slices.Sorted(maps.Values(c)))`:                   "[[1 2] [2 2]]",
		`return fmt.Sprint(len(slices.Concat(xs, xs)), len(slices.Repeat(xs, i)), slices.Contains(xs, i))`: "[6 3 true 6 6 true]",
		`return fmt.Sprint(h == unique.Make(P{i}), once(), slices.Collect(keys))`:                          "[true 5 [1] false 5 [1]]",
	} {
		if got := inTasks(body); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\ngot %s, want %s", body, got, want)
		}
	}
	for _, write := range []string{
		`slices.Sort(xs)`, `slices.SortFunc(xs, cmp.Compare)`, `slices.Reverse(xs)`, `_ = slices.Compact(xs)`,
		`_ = slices.Delete(xs, 0, 1)`, `maps.Copy(m, map[int]int{})`,
	} {
		if got := inTasks(write + `; return ""`); !strings.Contains(got, "cannot change the captured variable") {
			t.Errorf("%s was not refused: %s", write, got)
		}
	}
}

func BenchmarkGenericLibraries(b *testing.B) {
	for _, c := range [][2]string{
		{"Sort", `slices.Sort(slices.Clone(ids))`},
		{"SortFunc", `slices.SortFunc(slices.Clone(ps[:10000]), func(a, b P) int { return a.Age - b.Age })`},
		{"SortedKeys", `_ = slices.Sorted(maps.Keys(m))`},
	} {
		b.Run(c[0], func(b *testing.B) {
			n := newNotebook(b)
			n.expect(genericDeclarations, "")
			n.expect(`var ids IDs; var ps []P; m := map[ID]bool{}
				for _, i := range rand.Perm(100000) { ids = append(ids, ID(i)); ps = append(ps, P{Age: i}); m[ID(i)] = true }`, "")
			for b.Loop() {
				n.expect(c[1], "")
			}
		})
	}
}
