package scenario

import (
	"fmt"
	"time"

	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

func list[T any](most int, item codec[T]) codec[[]T] {
	return codec[[]T]{
		read: func(v *value, dst *[]T) (err error) {
			*dst, err = readList(v, most, func(v *value, done []T) error { return item.read(v, &done[len(done)-1]) })
			return err
		},
		write: func(src *[]T) *value {
			out := tomltree.NewList()
			for i := range *src {
				out.Add("", item.write(&(*src)[i]))
			}
			return out
		},
		check: func(src *[]T) error {
			if err := checkCount(len(*src), most); err != nil {
				return err
			}
			for i := range *src {
				if err := item.check(&(*src)[i]); err != nil {
					return inItem(i, err)
				}
			}
			return nil
		},
		form: func() form { return form{bounded: true, most: float64(most), item: new(item.form())} },
	}
}

// readList has readLast fill each element in turn, with the ones before it in sight.
func readList[T any](v *value, most int, readLast func(*value, []T) error) ([]T, error) {
	switch {
	case v.Kind == tomltree.Table && !v.Inline:
		return nil, fmt.Errorf("must be a list, not a table: a header for it has double brackets, [[%s]]", v.Key)
	case v.Kind != tomltree.List:
		return nil, mustBe("a list", v)
	}
	length := v.Len()
	if length == 0 || length > most {
		return nil, checkCount(length, most)
	}
	items := make([]T, 0, length)
	for item, err := range v.Elements() {
		if err != nil {
			return nil, err
		}
		items = append(items, *new(T))
		if err := readLast(item, items); err != nil {
			return nil, inItem(len(items)-1, err)
		}
	}
	return items, nil
}

func checkCount(n, most int) error {
	if n > most {
		return fmt.Errorf("has %d entries; the limit is %d", n, most)
	}
	return nil
}

// timeline is a list that must be in order of time.
func timeline[T any](most int, item codec[T], timeOf func(*T) time.Duration) codec[[]T] {
	c := list(most, item)
	checkItems := c.check
	c.check = func(src *[]T) error {
		if err := checkItems(src); err != nil {
			return err
		}
		for i := 1; i < len(*src); i++ {
			if err := checkOrder(timeOf(&(*src)[i-1]), timeOf(&(*src)[i])); err != nil {
				return inItem(i, err)
			}
		}
		return nil
	}
	return c
}

func checkOrder(previous, next time.Duration) error {
	if next < previous {
		return fmt.Errorf("must be in order of time, but %s follows %s", seconds.Append(nil, next), seconds.Append(nil, previous))
	}
	return nil
}

// tuple is a struct that is written as a list of a fixed length. Its layout, such as "[x, y, z]", is for messages and the manual.
func tuple[S, T any](layout string, length int, item codec[T], field func(*S, int) *T, verify func(*S) error) codec[S] {
	return codec[S]{
		read: func(v *value, dst *S) error {
			if v.Kind != tomltree.List || len(v.Items) != length {
				return mustBe(layout, v)
			}
			for i := range length {
				if err := item.read(v.Items[i], field(dst, i)); err != nil {
					return inItem(i, err)
				}
			}
			return verify(dst)
		},
		write: func(src *S) *value {
			out := tomltree.NewList()
			for i := range length {
				out.Add("", item.write(field(src, i)))
			}
			return out
		},
		check: func(src *S) error {
			for i := range length {
				if err := item.check(field(src, i)); err != nil {
					return inItem(i, err)
				}
			}
			return verify(src)
		},
		form: func() form { return form{words: layout, item: new(item.form())} },
	}
}

func axis(v *geom.Vec3, i int) *float64 { return [...]*float64{&v.X, &v.Y, &v.Z}[i] }

func vectorOf(component codec[float64]) codec[geom.Vec3] {
	return tuple("[x, y, z]", 3, component, axis, anything)
}

func vector(most float64) codec[geom.Vec3] { return vectorOf(number(-most, most)) }

var point = vectorOf(scalar("a number", parseNumber, tomltree.NewNumber, checkCoordinate)).as("point")

func checkCoordinate(x float64) error {
	if -maxCoordinate <= x && x <= maxCoordinate {
		return nil
	}
	return mustBe(fmt.Sprintf("within 1000 km of the origin (%.0f cm)", maxCoordinate), tomltree.NewNumber(x))
}
