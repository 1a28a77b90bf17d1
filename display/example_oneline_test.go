package display_test

import "github.com/sluice/sluice/display"

func ExampleLine() {
	display.Show(display.Line([]float64{9, 4, 2, 1, 0.5}, display.Title("Loss"), display.XLabel("epoch")))
	// Output:
	// Loss
	//   │ ⢄
	// 8 ┤  ⠑⠢⡀
	//   │    ⠈⠢⡀
	//   │      ⠈⠢⡀
	// 6 ┤        ⠈⠢⡀
	//   │          ⠈⠢⡀
	// 4 ┤            ⠈⠑⢄
	//   │               ⠉⠑⠢⠤⣀
	//   │                    ⠉⠑⠒⠤⣀⡀
	// 2 ┤                         ⠈⠉⠒⠤⠤⣀⣀⡀
	//   │                                ⠈⠉⠉⠑⠒⠒⠤⠤⢄⣀⣀⣀⣀
	//   │                                             ⠉⠉⠉⠉⠉⠑⠒⠒⠒⠒
	//   └─┬────────────┬─────────────┬────────────┬────────────┬─
	//     0            1             2            3            4
	//                             epoch
}

func ExampleScatter() {
	type point struct{ X, Y float64 }
	display.Show(display.Scatter(map[string][]point{"near": {{0, 0}, {1, 1}}, "far": {{4, 5}, {5, 4}}}, display.Title("Groups")))
	// Output:
	// Groups
	// Y
	// 5 ┤                                            •
	//   │
	// 4 ┤                                                      •
	//   │
	// 3 ┤
	//   │
	//   │
	// 2 ┤
	//   │
	// 1 ┤           ×
	//   │
	// 0 ┤ ×
	//   └─┬─────────┬──────────┬──────────┬──────────┬─────────┬─
	//     0         1          2          3          4         5
	//                               X
	// • far   × near
}

func ExampleBar() {
	display.Show(display.Bar(map[string]int{"sea": 10, "whale": 40, "ship": 25}))
	// Output:
	// whale 40 ████████████████████████████████████████
	//  ship 25 █████████████████████████
	//   sea 10 ██████████
}

func ExampleHistogram() {
	display.Show(display.Histogram([]float64{0, 1, 1.5, 1.9, 4}, display.Bins(2)))
	// Output:
	// count
	// 0 to 2 4 ████████████████████████████████████████
	// 2 to 4 1 ██████████
}

func ExampleHeatMap() {
	display.Show(display.HeatMap([]string{"cat", "dog"}, []string{"cat", "dog"}, [][]int{{9, 1}, {4, 6}}, display.Title("Confusion")))
	// Output:
	// Confusion
	//       cat   dog
	// cat  9 ██  1 ··
	// dog  4 ░░  6 ▓▓
}

func ExampleHTML() {
	display.Show(display.HTML("<h1>Fish &amp; chips</h1><p>Served <b>hot</b>.</p>"))
	// Output:
	// Fish & chips
	// Served hot.
}

func ExampleMarkdown() {
	display.Show(display.Markdown("Served **hot**."))
	// Output:
	// Served **hot**.
}

// A compiled program prints each state that differs from the one before.
func ExampleLive() {
	status := display.Live("loading")
	status.Update("loading")
	status.Update("ready")
	// Output:
	// loading
	// ready
}

// Go allows no argument after a call with several results, so options can also follow the chart.
func ExampleChart_Title() {
	count := func() (map[string]int, error) { return map[string]int{"to": 2, "or": 1}, nil }
	display.Show(display.Bar(count()).Title("Hamlet").XLabel("word").YLabel("uses"))
	// Output:
	// Hamlet
	// uses by word
	// to 2 ████████████████████████████████████████
	// or 1 ████████████████████
}

func ExampleChart_Bins() {
	display.Show(display.Histogram([]float32{0.6, 0.7, 0.8}).Bins(2))
	// Output:
	// count
	// 0.6 to 0.7 1 ████████████████████
	// 0.7 to 0.8 2 ████████████████████████████████████████
}
