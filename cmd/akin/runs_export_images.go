package main

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/services/oracle/labelers/images"
)

// exportImages copies each item's image from imageDirectory into a directory for each of its clusters.
func exportImages(cmd *cobra.Command, o *outcome, imageDirectory, outputDirectory string) error {
	if imageDirectory == "" || isStandardOutput(outputDirectory) {
		return usagef("exporting images needs --images DIR, where the items' image paths start, and --out DIR for the copies")
	}
	if entries, err := os.ReadDir(outputDirectory); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return usagef("--out %s must be a new or empty directory, so that it holds no image of an earlier result", outputDirectory)
	}
	source := images.Directory(imageDirectory)
	pathsByItem, missingCount := make([][]string, len(o.IDs)), 0
	for item := range o.IDs {
		for _, value := range o.items.Values(item) {
			if source.Has(value) {
				pathsByItem[item] = append(pathsByItem[item], value)
			}
		}
		if pathsByItem[item] == nil {
			missingCount++
		}
	}
	if missingCount == len(o.IDs) {
		return usagef("--images %s holds none of the items' images", imageDirectory)
	}
	progress := newProgress(cmd.ErrOrStderr())
	copies, err := files.PlanImageCopies(&o.Result.Result, pathsByItem), error(nil)
	for i := 0; i < len(copies) && err == nil; i++ {
		progress.update(float64(i)/float64(len(copies)), english.Sprintf("%d/%d images copied", i, len(copies)))
		err = errors.Join(cmd.Context().Err(), copies[i].Run(source.Open, outputDirectory))
	}
	if progress.clear(); err != nil {
		return err
	}
	say(cmd.ErrOrStderr(), "Copied %s to %s.", count(len(copies), "image"), outputDirectory)
	if missingCount > 0 {
		say(cmd.ErrOrStderr(), "Skipped %s with no image in %s.", count(missingCount, "item"), imageDirectory)
	}
	return nil
}
