package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"
)

const (
	noClusterDirectory = "no cluster"
	// maxDirectoryNameRunes keeps a name within the 255 bytes that file systems allow.
	maxDirectoryNameRunes = 60
)

// ImageCopy is one image in the directory of one of its clusters. Both paths are relative, with slashes.
type ImageCopy struct{ Source, Target string }

// PlanImageCopies returns a copy of each item's images for each of its clusters. Images of one name in a cluster are
// numbered, also if the names differ only in letter case.
func PlanImageCopies(result *Result, pathsByItem [][]string) (copies []ImageCopy) {
	useCounts := map[string]int{}
	for item, sources := range pathsByItem {
		directories := []string{noClusterDirectory}
		if clusters := result.Rows[item]; len(clusters) > 0 {
			directories = directories[:0]
			for _, cluster := range clusters {
				directories = append(directories, getDirectoryName(cluster, result.Names[cluster]))
			}
		}
		for _, directory := range directories {
			for _, source := range sources {
				plain := path.Join(directory, filepath.Base(filepath.FromSlash(source)))
				target, extension := plain, path.Ext(plain)
				for key := strings.ToLower(plain); useCounts[strings.ToLower(target)] > 0; {
					useCounts[key]++
					target = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(plain, extension), useCounts[key], extension)
				}
				useCounts[strings.ToLower(target)] = 1
				copies = append(copies, ImageCopy{source, target})
			}
		}
	}
	return copies
}

// getDirectoryName returns a cluster's id and as much of its name as is valid on Linux, macOS and Windows.
func getDirectoryName(cluster int32, name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r) || strings.ContainsRune(`/\<>:"|?*`, r)
	})
	return strings.TrimRight(fmt.Sprintf("%d %.*s", cluster, maxDirectoryNameRunes, strings.Join(words, " ")), ". ")
}

// Run copies the image into outputDirectory, with its modification time. It overwrites no file.
func (c ImageCopy) Run(openSource func(path string) (*os.File, error), outputDirectory string) error {
	source, err := openSource(c.Source)
	if err != nil {
		return fmt.Errorf("cannot read the image %q: %w", c.Source, err)
	}
	defer source.Close()
	info, err := source.Stat()
	targetPath := filepath.Join(outputDirectory, filepath.FromSlash(c.Target))
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(targetPath), 0o777)); err != nil {
		return err
	}
	target, err := os.OpenFile(targetPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(targetPath, info.ModTime(), info.ModTime()))
}
