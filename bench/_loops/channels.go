import (
	"fmt"
	"sync"
)

// %%
jobs, results := make(chan int, 64), make(chan int, 64)
var group sync.WaitGroup
for range 2 {
	group.Go(func() {
		for n := range jobs {
			results <- n % 7
		}
	})
}
go func() {
	for i := range 2_000_000 {
		jobs <- i
	}
	close(jobs)
	group.Wait()
	close(results)
}()
total := 0
for n := range results {
	total += n
}
fmt.Println(total)
