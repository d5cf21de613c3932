// Goscope records Go programs and explains where their time goes.
package main

import (
	"context"
	"os"

	"github.com/goscope/goscope/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}
