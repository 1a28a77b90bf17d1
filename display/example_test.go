package display_test

import (
	"fmt"

	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/mllib/als"
)

func ExampleShow() {
	type file struct {
		Name  string
		Lines int
		Size  int64  `display:"bytes"`
		Hash  string `display:"-"`
	}
	display.Show([]file{{"ratings.csv", 100836, 2483723, "9f2c"}, {"README", 12, 640, "41d8"}})
	// Output:
	// Name          Lines    Size
	// ───────────  ──────  ──────
	// ratings.csv  100836  2.5 MB
	// README           12   640 B
	// 2 rows
}

type tally struct{ counts map[string]int }

func (t tally) DisplayAs() any { return t.counts }

// A type with a DisplayAs method is shown as the value that the method returns.
func ExampleShow_ownDisplay() {
	display.Show(tally{map[string]int{"to": 2, "be": 2, "or": 1}})
	// Output:
	// Key  Value
	// ───  ─────
	// be       2
	// or       1
	// to       2
	// 3 rows
}

func ExampleBlockLoad() {
	display.Show(display.BlockLoad([]als.BlockStats{
		{Category: "user", Index: 0, Count: 30, NumRatings: 900, NumInLinks: 80, NumOutLinks: 30},
		{Category: "user", Index: 1, Count: 30, NumRatings: 300, NumInLinks: 60, NumOutLinks: 30},
		{Category: "product", Index: 0, Count: 80, NumRatings: 1200, NumInLinks: 60, NumOutLinks: 140},
	}))
	// Output:
	// ALS block load (skew = max / mean)
	//
	// Users: 2 blocks
	// block  ratings           solves            in-links          out-links
	//     0    900 ██████████     30 ██████████     80 ██████████     30 ██████████
	//     1    300 ███▍           30 ██████████     60 ███████▌       30 ██████████
	//  mean    600 ░░░░░░░        30 ░░░░░░░░░░     70 ░░░░░░░░░      30 ░░░░░░░░░░
	// total  1,200                60               140                60
	//  skew  1.50×             1.00×             1.14×             1.00×
	//
	// Products: 1 block
	// block  ratings           solves            in-links          out-links
	//     0  1,200 ██████████     80 ██████████     60 ██████████    140 ██████████
	//  mean  1,200 ░░░░░░░░░░     80 ░░░░░░░░░░     60 ░░░░░░░░░░    140 ░░░░░░░░░░
	// total  1,200                80                60               140
	//  skew  1.00×             1.00×             1.00×             1.00×
}

// The file's name chooses the format.
func ExampleChart_Save() {
	fmt.Println(display.BlockLoad(nil).Save("load.gif"))
	// Output:
	// display: cannot save load.gif: the name must end in .png or .svg
}
