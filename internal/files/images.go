package files

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/table"
)

// ImageColumn holds the path of each image in a directory of them, with slashes, from that directory.
const ImageColumn = "image"

var imageExtensions = []string{".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".webp"}

// readImages makes an item of each image in a directory or below it, named by its path.
func readImages(directory string, options table.Options) (*Items, error) {
	var ids, paths []string
	skippedCounts := map[string]int{}
	err := fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		case !isImagePath(name):
			skippedCounts[cmp.Or(strings.ToLower(path.Ext(name)), "without extension")]++
			return nil
		case len(ids) == MaxItems:
			return table.Errorf(directory, 0, "there are more images than the limit of %d million items", MaxItems/1_000_000)
		}
		ids, paths = append(ids, table.Clean(name)), append(paths, name)
		return nil
	})
	if err != nil {
		return nil, table.InFile(directory, err)
	}
	if len(ids) == 0 {
		return nil, table.Errorf(directory, 0, "the directory holds no images (%s)", strings.Join(imageExtensions, " "))
	}
	items := &Items{IDs: ids, Columns: []string{ImageColumn}, Cells: [][]string{paths}, Directory: directory}
	for _, name := range paths {
		name = filepath.Join(directory, filepath.FromSlash(name))
		digest, err := computeDigest(name)
		if err != nil {
			return nil, table.InFile(name, err)
		}
		items.Digests = append(items.Digests, digest)
	}
	options.Report(table.FormatSummary(directory, describeImages(len(ids), skippedCounts)...))
	return items, nil
}

func isImagePath(name string) bool {
	return slices.Contains(imageExtensions, strings.ToLower(path.Ext(name)))
}

// describeImages returns the clauses for the summary of what was read. skippedCounts is by extension.
func describeImages(imageCount int, skippedCounts map[string]int) []string {
	clauses := []string{printable.FormatCount(imageCount, "image"), "ids are their paths"}
	var kinds []string
	skippedCount := 0
	for _, extension := range slices.Sorted(maps.Keys(skippedCounts)) {
		kinds = append(kinds, fmt.Sprint(skippedCounts[extension], " ", extension))
		skippedCount += skippedCounts[extension]
	}
	if skippedCount > 0 {
		clauses = append(clauses, fmt.Sprintf("skipped %s of other types (%s)",
			printable.FormatCount(skippedCount, "file"), printable.JoinTruncated(kinds, 8)))
	}
	return clauses
}

// digestBytes is how much of an image its digest covers, beside its size. Reading all of a large directory would
// delay every run by minutes.
const digestBytes = 256 << 10

func computeDigest(name string) ([]byte, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("is not an image file")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(file, digestBytes))
	return binary.BigEndian.AppendUint64(hash.Sum(nil)[:16], uint64(info.Size())), errors.Join(err, file.Close())
}
