package mesh_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/mesh"
)

func ExampleLoad() {
	ramp, err := mesh.Load("testdata/ramp.obj", geom.Space{YUp: true, Unit: 100})
	if err != nil {
		log.Fatal(err)
	}
	for _, triangle := range ramp.Triangles {
		fmt.Println(triangle)
	}
	// Output:
	// [{0 0 0} {0 -200 0} {400 -200 300}]
	// [{0 0 0} {400 -200 300} {400 0 300}]
}
