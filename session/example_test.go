package session_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/sluice/sluice/session"
)

func Example() {
	s, err := session.New(session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	for i, code := range []string{
		"squares := engine.Map(sc.Range(1, 4), func(i int) int { return i * i })",
		"engine.Sum(squares)",
		"cubes.Count()",
	} {
		result, err := s.Run(context.Background(), session.Cell{Code: code, Number: i + 1})
		if failure, ok := errors.AsType[*session.Error](err); ok {
			fmt.Println(failure.Name, "in", failure.Message)
		} else if result != nil {
			fmt.Println(result)
		}
	}
	// Output:
	// 14
	// CompileError in cell 3:1:1: undefined: cubes
}

// A cell's printed text and its displays can each go to a place of the caller's.
func ExampleCell() {
	s, err := session.New(session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	var page strings.Builder
	_, err = s.Run(context.Background(), session.Cell{
		Code:   `fmt.Print("printed, "); display.Show(display.HTML("<b>shown</b>"))`,
		Stdout: &page,
		Show:   func(d session.Display) { page.Write(d.Data["text/html"]) },
	})
	fmt.Println(page.String(), err)
	// Output: printed, <b>shown</b> <nil>
}

// Cells that have IDs can be edited.
func ExampleCell_edit() {
	s, err := session.New(session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	var notes strings.Builder
	for i, cell := range []session.Cell{
		{ID: "a", Code: "rate := 2"}, {ID: "b", Code: "price := rate * 10"}, {ID: "a", Code: "rate := 3"}, {ID: "c", Code: "price"},
	} {
		cell.Number, cell.Stderr = i+1, &notes
		if _, err := s.Run(context.Background(), cell); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Print(notes.String())
	// Output: note: price was made with an earlier rate; run cell 2 again, or %refresh
}

func ExampleSession_Complete() {
	s, err := session.New(session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	const code = "strings.HasP"
	match := s.Complete(code, len(code)).Matches[0]
	fmt.Println(match.Text, match.Kind)
	// Output: HasPrefix function
}
