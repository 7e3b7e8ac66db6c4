package features

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func parseColumns(columns ...string) [][]string {
	var cells [][]string
	for _, c := range columns {
		cells = append(cells, strings.Split(c, "|"))
	}
	return cells
}

func TestUninformativeColumnsGiveNoFeatures(t *testing.T) {
	for name, cells := range map[string][][]string{
		"no columns":        nil,
		"no items":          {{}},
		"one item":          parseColumns("red apple"),
		"empty":             parseColumns("| ||"),
		"constant":          parseColumns("red apple|red apple|red apple", "7|7.0|7"),
		"codes":             parseColumns("SKU-0001|SKU-0002|SKU-0013"),
		"row numbers":       parseColumns("2|0|1|3"),
		"URLs":              parseColumns("https://example.com/cats|https://example.com/cats/2|"),
		"image paths":       parseColumns("my cats/tom.JPG|my cats/kit.png|dogs/rex.webp"),
		"nothing in common": parseColumns("fig|nut|yam"),
	} {
		if f, err := FromColumns(t.Context(), cells); f != nil || err != nil {
			t.Errorf("%s: got features %v and error %v", name, f, err)
		}
	}
}

func TestFirstItemIsNearestToLast(t *testing.T) {
	for name, cells := range map[string][][]string{
		"misspelt":            parseColumns("Jonathan Meyer|Maria Jones|Jon Smith|Jonathon Meier"),
		"case and accents":    parseColumns("CRÈME|cream|crepe|creme"),
		"hyphens":             parseColumns("deck PS-LX350|deck PS 350|deck LX 35|deck PSLX350"),
		"no spaces":           parseColumns("我的银行卡丢了|今天天气很好|我的猫|挂失银行卡"),
		"emoji":               parseColumns("🍎|🚗|🐈|🍎 !"),
		"moved between cells": parseColumns("oak lane|elm road|ash lane|", "|york|bath|oak lane"),
		"repeated codes":      parseColumns("AB-17|AB-18|XY-17|ab17"),
		"repeated URLs":       parseColumns("http://a.example/x|http://a.example/x2|http://b.example|http://a.example/x"),
		"one number":          parseColumns("10|100|-3|12.5"),
		"decimal commas":      parseColumns("1,5|15|4,5|1,75"),
		"same direction":      parseColumns("1|9|-9|-1|1.5", "1|9|-9|-1|0.5"),
		"different units":     parseColumns("1000|1010|9000|1400", "0.1|0.9|0.5|0.1"),
		"missing numbers":     parseColumns("1|NA|9|2", "5||30|6"),
		"number beside text":  parseColumns("red|red|blue|blue|blue|blue|blue|blue|blue|red", "10|95|20|30|40|50|60|70|80|11"),
	} {
		t.Run(name, func(t *testing.T) {
			f := requireFeatures(t)(FromColumns(t.Context(), cells))
			if actual, expected := f.Neighbors(0), int32(len(cells[0])-1); len(actual) == 0 || actual[0].Item != expected {
				t.Errorf("got neighbors %v, expected %d first", actual, expected)
			}
		})
	}
}

func TestOutlierDoesNotFlattenItsColumn(t *testing.T) {
	cells := []string{"1e30"}
	for i := 1; i <= 200; i++ {
		cells = append(cells, fmt.Sprint(i))
	}
	f := requireFeatures(t)(FromColumns(t.Context(), [][]string{cells}))
	if near, far := f.CosineSimilarity(50, 51), f.CosineSimilarity(50, 150); near < 0.99 || far > 0 {
		t.Errorf("similarity is %v to the next number and %v to a far one", near, far)
	}
}

func TestUnrelatedEmbeddingsAreDissimilar(t *testing.T) {
	const n = 200
	f := requireFeatures(t)(FromVectors(t.Context(), 64, generateBlobVectors(n, 64)))
	var sum float64
	for item := range int32(n - 1) {
		sum += float64(f.CosineSimilarity(item, item+1))
	}
	if mean := sum / n; math.Abs(mean) > 0.1 {
		t.Errorf("mean similarity across blobs is %v", mean)
	}
}

func TestInvalidVectorsAreRejected(t *testing.T) {
	if _, err := FromVectors(t.Context(), 2, []float32{1, 2, 3}); err == nil {
		t.Error("ragged vectors were accepted")
	}
	if _, err := FromVectors(t.Context(), 2, []float32{1, 2, 3, float32(math.Inf(1))}); !strings.Contains(fmt.Sprint(err), "item 2") {
		t.Errorf("got %v, expected item 2 named", err)
	}
	if f, err := FromVectors(t.Context(), 2, []float32{1, 2, 1, 2}); f != nil || err != nil {
		t.Errorf("equal vectors gave features %v and error %v", f, err)
	}
}

func TestAnyInputSatisfiesTheInvariants(t *testing.T) {
	cell := rapid.OneOf(rapid.String(), rapid.StringMatching(`[ab ]{0,9}`), rapid.StringMatching(`-?[0-9]?(e-?3[0-9]{1,2})?`))
	rapid.Check(t, func(rt *rapid.T) {
		n := rapid.IntRange(1, 12).Draw(rt, "items")
		width := rapid.SampledFrom([]int{1, 3, maxCoordinateDimensions + 1}).Draw(rt, "width")
		f, err := FromVectors(t.Context(), width, rapid.SliceOfN(rapid.Float32(), n*width, n*width).Draw(rt, "vectors"))
		if rapid.Bool().Draw(rt, "columns") {
			f, err = FromColumns(t.Context(), rapid.SliceOfN(rapid.SliceOfN(cell, n, n), 1, 3).Draw(rt, "cells"))
		}
		if err != nil {
			rt.Fatal(err)
		}
		for item := 0; f != nil && item < n; item++ {
			checkInvariants(rt, f, int32(item))
		}
	})
}
