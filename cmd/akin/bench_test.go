package main

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestBenchRunsADataFolderFromAFileSavedOnWindows(t *testing.T) {
	d := newDesk(t, 40)
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		"title: Größe\r\nseeds: 2\r\ntruth: {data: .}\r\nalgorithm: disjoint\r\nplot: exact\r\n")
	d.must(err)
	d.write("mine.yaml", text)
	d.akin(0, "bench", "run", "mine.yaml").says("2 trials finished")
	trials := d.read("mine-report/trials.csv")
	if strings.Count(trials, ",true,met,") != 2 || !strings.Contains(d.read("mine-report/report.html"), "<h1>Größe</h1>") {
		t.Errorf("want two exact trials under the file's title, got:\n%s", trials)
	}

	d.akin(0, "bench", "run", "mine.yaml", "--out=again").says("2 trials stored already")
	if d.read("again/trials.csv") != trials {
		t.Error("stored trials were run again")
	}
	d.akin(0, "bench", "run", "mine.yaml", "--fresh").says("mine: ~2 trials to go")
	d.akin(0, "bench", "list").says("mine")
	d.akin(0, "bench", "delete", "mine")
	d.akin(exitUsage, "bench", "report", "mine").says("no experiment")
}

func TestBenchExitCodes(t *testing.T) {
	d := newDesk(t, 0)
	d.write("misspelt.yaml", "truth: {planted: [5, 5]}\nsedes: 1\n")
	d.akin(exitUsage, "bench", "run", "misspelt.yaml").says(`misspelt.yaml, line 2: unknown key "sedes"`)
	d.akin(exitUsage, "bench", "run", "quik").says("quick")
	d.write("untold.yaml", "truth: {planted: [5, 5]}\nseeds: 1\nalgorithm: {name: triangles, tell: []}\n")
	d.akin(exitUnmet, "bench", "run", "untold.yaml").says("1 trial failed", "report.html")
}
