package repl_test

import (
	"context"
	"log"
	"os"

	"github.com/sluice/sluice/repl"
	"github.com/sluice/sluice/session"
)

// The REPL goes on from whatever the session already holds. Here a file stands in for the keyboard.
func ExampleRun() {
	typed, err := os.Open("testdata/typed.txt") // It has the line "price * 7".
	if err != nil {
		log.Fatal(err)
	}
	defer typed.Close()
	defer func(keyboard *os.File) { os.Stdin = keyboard }(os.Stdin)
	os.Stdin = typed

	s, err := session.New(session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	ctx := context.Background()
	if _, err := s.Run(ctx, session.Cell{Code: "price := 6"}); err != nil {
		log.Fatal(err)
	}
	if err := repl.Run(ctx, s); err != nil {
		log.Fatal(err)
	}
	// Output: 42
}
