package numeral

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestFloats(t *testing.T) {
	tenth := 0.1
	for want, values := range map[string][]float64{
		"2500000 -3":                   {2.5e6, -3},
		"1234567.89 0.50":              {1234567.89, 0.5},
		"0.3 1.0":                      {tenth + 0.2, 1},
		"3.50156 4.00000":              {3.501556983616962, 4},
		"3333333.33":                   {1e7 / 3},
		"51.507351 0.000010":           {51.507351, 1e-5},
		"0.7":                          {Widen(0.7)},
		"100000000000000.100 0.125":    {1e14 + 0.1, 0.125},
		"1e-09 1e+300 NaN -Inf 1.5":    {1e-9, 1e300, math.NaN(), math.Inf(-1), 1.5},
		"1234567890123456 -1.2345e-05": {1234567890123456, -1.2345e-5},
	} {
		if got := strings.Join(Floats(values), " "); got != want {
			t.Errorf("%v: got %s, want %s", values, got, want)
		}
	}
}

func TestFloatsStayNearTheirValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		values := []float64{r.NormFloat64() * math.Pow10(r.IntN(40)-20), float64(r.IntN(1e6)) / 100}
		for i, text := range Floats(values) {
			if got, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(got-values[i]) > 0.005*math.Abs(values[i]) {
				t.Fatalf("%v is written %s", values[i], text)
			}
		}
	}
}

func TestTimes(t *testing.T) {
	day, east := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), time.FixedZone("", 3600)
	for want, times := range map[string][]time.Time{
		"2024-02-29|2024-03-01":                                 {day, day.AddDate(0, 0, 1)},
		"2024-02-29 00:00:00|2024-02-29 01:00:00":               {day, day.Add(time.Hour)},
		"2024-02-29 00:00:00.000|2024-02-29 00:00:00.250":       {day, day.Add(time.Second / 4)},
		"2024-02-29 00:00:00.000000001":                         {day.Add(1)},
		"2024-02-29 00:00:00 +00:00|2024-02-29 00:00:00 +01:00": {day, day.Add(-time.Hour).In(east)},
	} {
		if got := strings.Join(Times(times), "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
