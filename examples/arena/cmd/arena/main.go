// Command arena is every retick command, for the shooter.
package main

import (
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/harness"
)

func main() { harness.Main(arena.Game) }
