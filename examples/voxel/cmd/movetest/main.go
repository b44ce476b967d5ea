// Command movetest is every retick command, for the block game.
package main

import (
	"github.com/retick/retick/examples/voxel/movetest"
	"github.com/retick/retick/harness"
)

func main() { harness.Main(movetest.Game) }
