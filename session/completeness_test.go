package session

import "testing"

func TestIncomplete(t *testing.T) {
	for code, want := range map[string]bool{
		"": false, "x := 1": false, "x := 1 // note": false, "f(1))": false, "}": false, `"open`: false,
		"x := 1 +": true, "f(1,": true, "if x {\n": true, "r.": true, "`raw\n": true, "/* note": true, "x := []int{1,\n2": true,
	} {
		if got := incomplete(code); got != want {
			t.Errorf("Incomplete(%q) = %v, want %v", code, got, want)
		}
	}
}

func TestCompleteness(t *testing.T) {
	for code, want := range map[string]string{
		"x := 1": "complete", "undefined": "complete", "x := )": "invalid", `"open`: "invalid", "1 2": "invalid",
		"if x {": "incomplete\t", "f(func() {\nfor {\n": "incomplete\t\t", "x +": "incomplete\t", "f(`raw": "incomplete",
		"%who": "complete", "%%time": "incomplete", "%%timeit -n 1 x := 1": "incomplete", "%%time\nx": "complete",
		"%time for {": "incomplete\t", "!ls *": "complete", "!echo (": "complete", "!make && ls ./": "complete",
		"!(a &&": "incomplete\t", "!a ||": "incomplete\t", "!f(1,": "incomplete\t", "x?": "complete", "?": "complete",
	} {
		if status, indent := Completeness(code); status+indent != want {
			t.Errorf("%q: got %q, want %q", code, status+indent, want)
		}
	}
}
