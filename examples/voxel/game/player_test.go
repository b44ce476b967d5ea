package game_test

import (
	"testing"

	"github.com/retick/retick/examples/voxel/game"
)

func TestAPlayerClimbsOneBlockButNotTwo(t *testing.T) {
	for blocks, want := range map[float32]float32{1: game.BlockSize, 2: 0} {
		world := game.NewWorld(4)
		world.Fill(game.Vec{-2, -1, -2}, game.Vec{20, 0, 2})
		world.Fill(game.Vec{2, 0, -2}, game.Vec{20, blocks * game.BlockSize, 2})
		player := game.NewPlayer(game.Vec{0, 0.1, 0})
		for range 2 * game.TickRate {
			player.Tick(world, game.Controls{Wish: game.Vec{1, 0, 0}})
		}
		if got := player.Position()[1]; got < want || got > want+0.01 || !player.OnGround() {
			t.Errorf("at a wall of %v blocks it ends %v m up, want %v", blocks, got, want)
		}
	}
}
