package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/survey"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/mesh"
	"github.com/retick/retick/sim/scenario"
)

type levelFlags struct {
	up     string
	scale  float64
	spawns int
	// mesh takes the flags that need no parsing.
	mesh sim.Mesh
}

type levelResult struct {
	outcome
	remarks
	File      string     `json:"file"`
	Triangles int        `json:"triangles"`
	Min       [3]float64 `json:"min"`
	Max       [3]float64 `json:"max"`
	// WalkableArea is in square metres; all else is in centimetres.
	WalkableArea float64      `json:"walkable_area_m2"`
	Spawns       [][3]float64 `json:"spawns"`
}

func levelCommand(a *app) *cobra.Command {
	var flags levelFlags
	cmd := &cobra.Command{
		Use:   "level MESH",
		Short: "Measure an OBJ, glTF, GLB or Quake .map level, and find spawn points in it",
		Long: `Print a mesh's triangles, bounds and walkable area, and some places where a player can start:
on gentle ground in a large connected part of the level, with room all round and overhead.
Positions are in centimetres with Z up, ready for a scenario that loads the mesh the same way.`,
		Args:    cobra.ExactArgs(1),
		Example: a.examples("level dungeon.obj", "level arena.glb --up z --scale 1 --spawns 16", "level export.glb --engine unity --exclude 'water_*'"),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.mesh.File, flags.mesh.Encoding = args[0], a.encoding
			usual := mesh.SpaceOf(args[0], flags.mesh.Engine)
			if !cmd.Flags().Changed("up") && !usual.YUp {
				flags.up = "z"
			}
			if !cmd.Flags().Changed("scale") {
				flags.scale = usual.Unit
			}
			result, err := a.level(cmd.Context(), flags)
			if err != nil {
				return err
			}
			return a.show(result, result.print)
		},
	}
	cmd.Flags().StringVar(&flags.up, "up", "y", "the file's vertical `AXIS`: y or z; for a .map, z")
	cmd.Flags().Float64Var(&flags.scale, "scale", 100, "the centimetres in one of the file's units, as a number `N`; for a .map 2.54, and for an OBJ from Unreal 1")
	cmd.Flags().StringVar(&flags.mesh.Engine, "engine", "", "the `ENGINE` that exported it, for its axes and its rules for names: unreal, unity or godot")
	cmd.Flags().StringArrayVar(&flags.mesh.Include, "include", nil, "keep only the nodes whose names match a `GLOB`; repeatable")
	cmd.Flags().StringArrayVar(&flags.mesh.Exclude, "exclude", nil, "leave out the nodes whose names match a `GLOB`; repeatable")
	cmd.Flags().IntVar(&flags.spawns, "spawns", 5, "look for up to `N` spawn points")
	return cmd
}

func (f levelFlags) check() error {
	switch {
	case !strings.EqualFold(f.up, "y") && !strings.EqualFold(f.up, "z"):
		return fmt.Errorf("--up must be y or z, not %q", f.up)
	case !(f.scale > 0) || math.IsInf(f.scale, 0):
		return fmt.Errorf("--scale must be a number above 0, not %v", f.scale)
	case f.spawns < 1 || f.spawns > 1000:
		return fmt.Errorf("--spawns must be from 1 to 1000, not %d", f.spawns)
	}
	return nil
}

func (a *app) level(ctx context.Context, flags levelFlags) (*levelResult, error) {
	if err := flags.check(); err != nil {
		return nil, err
	}
	traits, err := a.tunedTraits()
	if err != nil {
		return nil, err
	}
	flags.mesh.Space = geom.Space{YUp: strings.EqualFold(flags.up, "y"), Unit: flags.scale}
	loaded, err := mesh.Read(flags.mesh)
	if err != nil {
		return nil, err
	}
	found, err := survey.Mesh(ctx, loaded, traits, flags.spawns)
	triple := func(v geom.Vec3) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }
	result := &levelResult{
		File: loaded.File, Triangles: len(loaded.Triangles), Min: triple(found.Bounds.Min), Max: triple(found.Bounds.Max),
		WalkableArea: found.WalkableArea / 1e4, Spawns: [][3]float64{}, remarks: remarks{Notes: loaded.Notes},
	}
	for _, p := range found.Spawns {
		result.Spawns = append(result.Spawns, triple(p))
	}
	return result, err
}

// tunedTraits returns the game's traits with --set applied.
func (a *app) tunedTraits() (sim.Traits, error) {
	sc, err := scenario.Parse("level", []byte("seconds = 1"), a.Game, a.sets...)
	if err != nil {
		return sim.Traits{}, err
	}
	return source.Traits(a.Game, sc)
}

func (r *levelResult) print(w io.Writer) {
	point := func(p [3]float64) string { return fmt.Sprintf("[%.1f, %.1f, %.1f]", p[0], p[1], p[2]) }
	fmt.Fprintf(w, "%s\n  triangles  %d\n  bounds     %s to %s cm, Z up\n", r.File, r.Triangles, point(r.Min), point(r.Max))
	fmt.Fprintf(w, "  size       %.1f x %.1f m, and %.1f m high\n", (r.Max[0]-r.Min[0])/100, (r.Max[1]-r.Min[1])/100, (r.Max[2]-r.Min[2])/100)
	fmt.Fprintf(w, "  walkable   %.1f square metres\n", r.WalkableArea)
	for _, p := range r.Spawns {
		fmt.Fprintf(w, "  spawn      at = [%.0f, %.0f, %.2f]\n", p[0], p[1], p[2])
	}
	if len(r.Spawns) == 0 {
		fmt.Fprintln(w, "  spawn      none: no floor has room for a pawn. Are --up and --scale right?")
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "  note       %s\n", finding.Printable(note))
	}
}
