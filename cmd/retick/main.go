// Command retick is the harness's command line for the reference game.
package main

import (
	"github.com/retick/retick/harness"
	"github.com/retick/retick/sim/reference"
)

func main() { harness.Main(reference.Game()) }
