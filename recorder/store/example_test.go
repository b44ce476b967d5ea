package store_test

import (
	"fmt"
	"log"
	"os"

	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/recorder/store"
)

func Example() {
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	s, err := store.Open(dir)
	if err != nil {
		log.Print(err)
		return
	}
	defer s.Close()

	file, err := rtk.OpenFS(os.DirFS("testdata/format1"), "match.rtk")
	if err == nil {
		err = s.Import("monday", file, store.Options{})
	}
	if err != nil {
		log.Print(err)
		return
	}
	list, _ := s.List()
	for _, info := range list {
		fmt.Println(info.Name, info.Labels["map"], info.Total().To)
	}
	// Output: monday ramp 500ms
}
