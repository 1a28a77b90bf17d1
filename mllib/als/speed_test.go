//go:build unix

package als_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

var (
	explicitWorkload = []als.Option{als.Rank(10), als.MaxIter(10)}
	implicitWorkload = []als.Option{als.Rank(64), als.MaxIter(5), als.Implicit}
)

// cachedRatings returns n ratings of 10,000 products with long-tailed popularity, about 80 by each user.
func cachedRatings(b *testing.B, n int) engine.RDD[als.Rating] {
	ratings := engine.Map(mltest.Context(b).Range(0, n), func(i int) als.Rating {
		var random rand.PCG
		random.Seed(uint64(i)*0x9e3779b97f4a7c15, uint64(i))
		user, popularity := int(random.Uint64()%uint64(n/80)), float64(random.Uint64())/math.MaxUint64
		product := int(10_000 * popularity * popularity)
		return als.Rating{User: user, Product: product, Rating: math.Round(3 + 2*math.Sin(float64(user))*math.Cos(float64(product)))}
	}).Cache()
	if _, err := ratings.Count(); err != nil {
		b.Fatal(err)
	}
	return ratings
}

func processorSeconds(b *testing.B, f func()) float64 {
	now := func() float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
	}
	start := now()
	f()
	return now() - start
}

// peakMemory returns the most memory that the process held from the system while f ran.
func peakMemory(f func()) float64 {
	debug.FreeOSMemory()
	done, result := make(chan struct{}), make(chan uint64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for peak := uint64(0); ; {
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-done:
				result <- peak
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	func() {
		defer close(done)
		f()
	}()
	return float64(<-result)
}

func eachWorkload(b *testing.B, f func(b *testing.B, options []als.Option)) {
	b.Run("explicit", func(b *testing.B) { f(b, explicitWorkload) })
	b.Run("implicit", func(b *testing.B) { f(b, implicitWorkload) })
}

func BenchmarkFit(b *testing.B) {
	ratings := cachedRatings(b, 4_000_000)
	run := func(b *testing.B, options []als.Option) {
		seconds := processorSeconds(b, func() {
			for b.Loop() {
				model := fit(b, ratings, options...)
				b.ReportMetric(finalLoss(model), "loss")
				model.Unpersist()
			}
		})
		b.ReportMetric(seconds/float64(b.N), "cpu-s/op")
	}
	eachWorkload(b, run)
	b.Run("direct", func(b *testing.B) { run(b, append([]als.Option{als.Direct}, implicitWorkload...)) })
	b.Run("nonnegative", func(b *testing.B) { run(b, []als.Option{als.Nonnegative}) })
}

// BenchmarkPeakMemory counts the whole process, the cached input included.
func BenchmarkPeakMemory(b *testing.B) {
	const n = 4_000_000
	ratings := cachedRatings(b, n)
	eachWorkload(b, func(b *testing.B, options []als.Option) {
		for b.Loop() {
			perRating := peakMemory(func() { fit(b, ratings, options...).Unpersist() }) / n
			if b.ReportMetric(perRating, "B/rating"); perRating >= 100 {
				b.Errorf("%.0f bytes a rating, want under 100", perRating)
			}
		}
	})
}

// BenchmarkTenTimesTheRatings reports the ratio of processor times, which should be at most 12.
func BenchmarkTenTimesTheRatings(b *testing.B) {
	small, large := cachedRatings(b, 1_000_000), cachedRatings(b, 10_000_000)
	eachWorkload(b, func(b *testing.B, options []als.Option) {
		var onSmall, onLarge float64
		for b.Loop() {
			onSmall += processorSeconds(b, func() { fit(b, small, options...).Unpersist() })
			onLarge += processorSeconds(b, func() { fit(b, large, options...).Unpersist() })
		}
		b.ReportMetric(onLarge/onSmall, "ratio")
	})
}

// Benchmark500Iterations compares the peak memory of a long fit with that of a short one.
func Benchmark500Iterations(b *testing.B) {
	ratings := cachedRatings(b, 200_000)
	for b.Loop() {
		peak := func(iterations int) float64 {
			runtime.GC()
			return peakMemory(func() { fit(b, ratings, als.MaxIter(iterations)).Unpersist() }) / 1e6
		}
		short, long := peak(50), peak(500)
		b.ReportMetric(short, "MB-at-50")
		b.ReportMetric(long, "MB-at-500")
		if long > 1.25*short {
			b.Errorf("the peak grew from %.0f MB to %.0f MB", short, long)
		}
	}
}
