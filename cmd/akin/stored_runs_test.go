package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// writeProject writes NAME/ids.csv, which holds only ids, and its truth with clusterCount clusters.
func writeProject(d desk, name string, clusterCount int) []string {
	d.must(os.MkdirAll(d.path(name), 0o700))
	ids, truth := "id\n", "id,cluster\n"
	for i := range 40 {
		ids, truth = ids+fmt.Sprintln(i), truth+fmt.Sprintf("%d,%d\n", i, i%clusterCount)
	}
	d.write(name+"/ids.csv", ids)
	d.write(name+"/truth.csv", truth)
	return []string{"solve", name + "/ids.csv", "--labeler=truth:" + name + "/truth.csv"}
}

func TestAnotherFileOfTheSameNameInheritsNothingUnasked(t *testing.T) {
	d := newDesk(t, 0)
	customers, products := writeProject(d, "customers", 2), writeProject(d, "products", 3)
	d.akin(0, customers...)
	d.akin(2, products...).says(filepath.Join("customers", "ids.csv"), "--run")
	d.must(os.RemoveAll(d.path("customers")))
	d.akin(2, products...)
	d.akin(0, append(products, "--run=products")...).says("3 clusters")
	d.akin(0, append(products, "--run=ids")...).says("Continuing")
}

func TestAMovedProjectOrARefreshedExportContinues(t *testing.T) {
	for _, data := range []string{".akin", "../runs"} {
		t.Run(data, func(t *testing.T) {
			parent := newDesk(t, 0)
			d := desk{t, parent.path("before")}
			solve := append(writeProject(d, "input", 2), "--data", data)
			d.akin(0, solve...)
			d.must(os.Rename(d.folder, parent.path("after")))
			desk{t, parent.path("after")}.akin(0, solve...).says("Continuing")
		})
	}
	d := newDesk(t, 40)
	d.akin(0, "solve", "items.csv", "--labeler=truth:truth.csv")
	d.writeItems(44)
	d.must(os.Mkdir(d.path("february"), 0o700))
	d.write("february/items.csv", d.read("items.csv"))
	d.akin(0, "solve", "february/items.csv", "--labeler=truth:truth.csv").says("4 added")
}

func TestAnEditedRowIsNamedAndCanBeAskedAgain(t *testing.T) {
	d := newDesk(t, 40)
	solve := []string{"solve", "items.csv", d.program("log", "fine"), "--out=out.csv"}
	d.akin(0, solve...)
	d.write("items.csv", strings.Replace(d.read("items.csv"), "x4,p4", "x4,q4", 1))
	d.write("truth.csv", strings.Replace(d.read("truth.csv"), "x4,p", "x4,q", 1))
	d.akin(2, solve...).says(`"x4" in row 5`, "--withdraw-edited")
	d.akin(0, append(solve, "--withdraw-edited")...).says("Set aside")
	d.expectExact("out.csv")
}

func TestAnswersOnRemovedItemsAreExported(t *testing.T) {
	d := newDesk(t, 40)
	d.akin(0, "solve", "items.csv", "--labeler=truth:truth.csv")
	export := []string{"runs", "export", "items", "answers"}
	allAnswers := d.akin(0, export...).out
	for _, itemCount := range []int{30, 10} {
		d.writeItems(itemCount)
		d.start("solve", "items.csv", "--budget=0").Wait()
	}
	if exported := d.akin(0, export...).out; exported != allAnswers {
		t.Errorf("%d of %d bytes were exported", len(exported), len(allAnswers))
	}
	if exported := d.akin(0, append(export, "--omit-removed")...).out; strings.Contains(exported, "x39") {
		t.Error("--omit-removed exported a removed item")
	}
}

func TestAReportHoldsOnlyShownColumnsUnlessAsked(t *testing.T) {
	d := newDesk(t, 24)
	d.write("items.csv", strings.Join(d.lines("items.csv"), ",confidential\n")+",confidential\n")
	d.akin(0, "solve", "items.csv", "--labeler=truth:truth.csv", "--show=text")
	export := []string{"runs", "export", "items", "report"}
	if strings.Contains(d.akin(0, export...).says("p20").out, "confidential") {
		t.Error("the report holds a hidden column")
	}
	d.akin(0, append(export, "--all-columns")...).says("confidential")
}

func TestADeletedRunLeavesNoTextAndNoLockFile(t *testing.T) {
	d := newDesk(t, 600)
	d.write("items.csv", strings.Join(d.lines("items.csv"), " confidential\n")+" confidential\n")
	// The server keeps the store open, and with it the write-ahead log.
	server := "--server=" + d.serve()
	d.akin(3, "solve", "items.csv", server, "--labeler=truth:truth.csv", "--budget=300")
	d.akin(0, "runs", "name", "items", "1", "confidential", server)
	d.akin(0, "runs", "delete", "items", server)
	d.must(filepath.WalkDir(d.path(".akin"), func(path string, entry fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		if strings.Contains(string(content), "confidential") || filepath.Base(filepath.Dir(path)) == "locks" {
			t.Errorf("%s remains", path)
		}
		return err
	}))
}

// This follows the manual's steps for a backup of the Compose volumes, with directories in their place.
func TestABackupOfBothStoresRestoresAnswersAndClusters(t *testing.T) {
	d := newDesk(t, 40)
	start := func(directory string) string {
		return "--server=" + d.serve("solver", "--data", directory+"/solver", "--oracle", d.serve("oracle", "--data", directory+"/oracle"))
	}
	server := start("volumes")
	clusters := d.akin(0, "solve", "items.csv", server, "--labeler=truth:truth.csv").out
	d.must(os.CopyFS(d.path("backup"), os.DirFS(d.path("volumes"))))
	restored := start("backup")
	if d.akin(0, "runs", "export", "items", restored).out != clusters || countAnswers(d, restored) != countAnswers(d, server) {
		t.Error("the restored run differs")
	}
}

func TestComposeMountsSuitTheImages(t *testing.T) {
	for _, name := range []string{"docker-compose.yml", "docker-compose.postgres.yml"} {
		var file struct {
			Services map[string]struct {
				ReadOnly       bool `yaml:"read_only"`
				Tmpfs, Volumes []string
				Environment    map[string]string
			}
		}
		content, err := os.ReadFile(filepath.Join("..", "..", name))
		if err = cmp.Or(err, yaml.Unmarshal(content, &file)); err != nil {
			t.Fatal(err)
		}
		for serviceName, service := range file.Services {
			if service.ReadOnly && !slices.Contains(service.Tmpfs, "/tmp:mode=1777") {
				t.Errorf("%s: %s has no writable /tmp", name, serviceName)
			}
			if serviceName == "postgres" && !slices.Contains(service.Volumes, "postgres:"+service.Environment["PGDATA"]) {
				t.Errorf("%s: PGDATA is not the volume", name)
			}
		}
	}
}
