package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAResultIsWrittenInEachFormatWithOrWithoutItsItems(t *testing.T) {
	d := newDesk(t, 24)
	d.write("items.csv", strings.Replace(d.read("items.csv"), "id,", "Ticket ID,", 1))
	d.akin(0, "solve", "items.csv", "--labeler=truth:truth.csv", "--with-items", "--out=out.xlsx").
		says(`Read items.csv: 24 rows, 2 columns (Ticket ID, text); ids from "Ticket ID".`, "Read truth.csv: 24 rows")
	d.expectExact("out.xlsx")
	d.akin(0, "runs", "export", "items", "--out=out.parquet")
	d.expectExact("out.parquet")
	d.akin(0, "runs", "export", "items", "--with-items").says("id,text,cluster,cluster_name,confidence\nx0,p0,")
	d.akin(0, "runs", "export", "items", "answers", "--out=answers.csv.gz")
	d.akin(0, "fit", "answers.csv.gz", "--items=out.xlsx", "--items-ignore=cluster,confidence", "--with-items", "--max-error=0.1").
		says("Ticket ID,text,input_cluster,input_cluster_name,input_confidence,cluster,cluster_name,confidence\nx0,p0,")
	d.akin(2, "runs", "export", "items", "answers", "--out=answers.xlsx").says("cannot export the answers as .xlsx")
}

func TestItemsOnStandardInput(t *testing.T) {
	d := newDesk(t, 24)
	command := exec.CommandContext(t.Context(), d.self(), "as-akin", "solve", "-", "--run=piped", "--data=data", "--labeler=truth:truth.csv", "--out=out.csv")
	command.Dir, command.Stdin = d.folder, strings.NewReader(d.read("items.csv"))
	if messages, err := command.CombinedOutput(); err != nil || !strings.Contains(string(messages), "Read standard input: 24 rows") {
		t.Fatalf("%v: %s", err, messages)
	}
	d.expectExact("out.csv")
	d.akin(2, "solve", "-").says("--run NAME")
	d.akin(2, "solve", "-", "--run=piped", "--labeler=terminal").says("standard input")
}

func TestARunWithRowNumbersKeepsThemWhereAKeyWouldBeDetected(t *testing.T) {
	d := newDesk(t, 24)
	d.write("items.csv", strings.Replace(d.read("items.csv"), "id,", "Ticket ID,", 1))
	labeler := d.program("log", "fine")
	d.akin(0, "solve", "items.csv", labeler, "--no-id", "--out=first.csv")
	d.akin(0, "solve", "items.csv", labeler, "--out=second.csv").says("ids are row numbers", "Continuing the run")
	if first, second := d.clusterOf("first.csv"), d.clusterOf("second.csv"); !maps.Equal(first, second) {
		t.Errorf("the clusters went from %v to %v", first, second)
	}
}

func TestEachFileHasItsOwnLayoutFlags(t *testing.T) {
	d := newDesk(t, 0)
	d.write("found.csv", "id,cluster\n1,0\n2,0\n3,-1\n4,-1\n")
	d.write("truth.csv", "id,cluster\n1,p\n2,p\n3,\n4,\n")
	d.akin(0, "score", "found.csv", "truth.csv").says("give --found-null=-1", "2 found, 1 true")
	d.akin(0, "score", "found.csv", "truth.csv", "--found-null=-1").says("1 found, 1 true")
}

func TestImagesAreExportedToADirectoryForEachCluster(t *testing.T) {
	d := newDesk(t, 0)
	d.must(os.Mkdir(d.path("photos"), 0o700))
	truth := "id,cluster\n"
	for i := range 12 {
		name := fmt.Sprintf("%c%d.png", 'p'+i%2, i)
		d.write("photos/"+name, name)
		truth += name + "," + name[:1] + "\n"
	}
	d.write("truth.csv", truth)
	d.akin(0, "solve", "photos", "--labeler=truth:truth.csv", "--out=out.csv")
	cluster := d.clusterOf("out.csv")["p0.png"]
	d.akin(0, "runs", "name", "photos", cluster, "cats/dogs")
	d.akin(0, "runs", "export", "photos", "images", "--images=photos", "--out=sorted").says("Copied 12 images")
	directory := "sorted/" + cluster + " cats dogs/"
	if copies, _ := filepath.Glob(d.path(directory + "p*.png")); len(copies) != 6 || d.read(directory+"p0.png") != "p0.png" {
		t.Errorf("got the copies %q", copies)
	}
	d.akin(2, "runs", "export", "photos", "images", "--images=photos", "--out=sorted").says("new or empty")
}

func TestHelpGroupsTheFlags(t *testing.T) {
	d := newDesk(t, 0)
	d.akin(0, "solve", "--help").says("\nResult:\n  -o, --out FILE", "\nInput files:\n", "--answers-sheet", "\nOther:\n  -h, --help")
	d.akin(0, "runs", "show", "--help").says("\nFlags:\n")
}
