package kernel_test

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/sluice/sluice/kernel"
	"github.com/sluice/sluice/session"
)

func ExampleRunFile() {
	batch := kernel.Batch{File: "testdata/squares.go", Parameters: []string{"n=4"}}
	if err := kernel.RunFile(context.Background(), batch, session.Config{}); err != nil {
		log.Fatal(err)
	}
	// Output: 16
}

// This is the main function of a kernel whose notebooks begin with a name already declared. Jupyter passes the
// connection file as the last argument.
func ExampleServe() {
	s, err := session.New(session.Config{})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	if _, err = s.Run(ctx, session.Cell{Code: `sales := sc.TextFile("sales.csv")`}); err == nil {
		err = kernel.Serve(ctx, s, os.Args[len(os.Args)-1])
	}
	if err := errors.Join(err, s.Close()); err != nil {
		log.Fatal(err)
	}
}
