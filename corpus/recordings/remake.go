// Package recordings holds the corpus's recordings. They are meant to grow old, since that proves that old ones still
// replay. Remake them only when the wire format changes, and then update their goldens:
//
//	go generate ./corpus/recordings
package recordings

//go:generate go run ../../cmd/retick record _sources/chase.toml --out chase.rtk --force --keyframes 0.5
//go:generate go run ../../cmd/retick record _sources/buttress.toml --out buttress-lean.rtk --force --lean
//go:generate go run ../../cmd/retick export chase.rtk chase-from-mid-jump.rtk --from 2.5 --force
//go:generate go run ../../cmd/retick test . --update
