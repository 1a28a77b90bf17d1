package scheduler

import "testing"

func TestDefaultBudgetFollowsTheMachine(t *testing.T) {
	for memory, want := range map[int64]string{1 << 20: "1m", 512 << 20: "128m", 15_900 << 20: "4g", 256 << 30: "64g"} {
		if got := Spell(defaultBudget(memory)); got != want {
			t.Errorf("%d bytes of memory give a budget of %s, want %s", memory, got, want)
		}
	}
}
