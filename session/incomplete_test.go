package session

import "testing"

func TestIncomplete(t *testing.T) {
	for code, want := range map[string]bool{
		"": false, "x := 1": false, "x := 1 // note": false, "f(1))": false, "}": false, `"open`: false,
		"x := 1 +": true, "f(1,": true, "if x {\n": true, "r.": true, "`raw\n": true, "/* note": true, "x := []int{1,\n2": true,
	} {
		if got := Incomplete(code); got != want {
			t.Errorf("Incomplete(%q) = %v, want %v", code, got, want)
		}
	}
}
