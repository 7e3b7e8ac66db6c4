package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/database"
)

// buildItemsHeader describes the items at path. A run that is chosen only by its default name may belong to another
// input, so the header then has the oracle check the items' content.
func (c *solveCommand) buildItemsHeader(ctx context.Context, services client.Client, path string) (*oraclev1.ItemsHeader, error) {
	header := &oraclev1.ItemsHeader{
		Run: c.name, Question: c.question, Show: c.show, InMemory: c.store.inMemory,
		WithdrawEdited: c.withdrawsEdited, Input: c.resolveInputPaths(path),
	}
	if c.addsItems {
		header.Append, header.Input = true, nil
	}
	if !c.hasDefaultName || c.addsItems {
		return header, nil
	}
	stored, err := services.Oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: c.name})
	if previous := stored.GetLedger().GetInput(); previous != nil {
		header.RequireSameContent = !isSameInput(previous, header.GetInput())
	}
	if status.Code(err) == codes.NotFound {
		err = nil
	}
	return header, err
}

// resolveInputPaths returns empty paths for a pipe, which has no identity.
func (c *solveCommand) resolveInputPaths(path string) *oraclev1.InputPaths {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		return &oraclev1.InputPaths{}
	}
	// The last element stays as it is, since a link such as latest.csv may be repointed.
	paths := &oraclev1.InputPaths{Absolute: filepath.Join(resolveDirectory(filepath.Dir(path)), strings.ToValidUTF8(filepath.Base(path), "?"))}
	// A path on another volume has no relative form, and stays empty.
	paths.FromWorkingDirectory, _ = filepath.Rel(resolveDirectory("."), paths.Absolute)
	if data := dataLocation(c.store.data); c.store.address == "" && !database.IsURL(data) {
		paths.FromDataDirectory, _ = filepath.Rel(resolveDirectory(data), paths.Absolute)
	}
	return paths
}

// resolveDirectory returns an absolute path with no symbolic links, as valid UTF-8.
func resolveDirectory(path string) string {
	absolute, _ := filepath.Abs(path) // It fails only without a working directory, from which nothing could have been read.
	resolved, _ := filepath.EvalSymlinks(absolute)
	return strings.ToValidUTF8(cmp.Or(resolved, absolute), "?")
}

// isSameInput reports whether two sets of paths name one input, which may have moved with its data or working directory.
func isSameInput(previous, current *oraclev1.InputPaths) bool {
	isEqual := func(a, b string) bool { return a != "" && a == b }
	_, err := os.Lstat(previous.GetAbsolute())
	return isEqual(previous.GetAbsolute(), current.GetAbsolute()) ||
		isEqual(previous.GetFromDataDirectory(), current.GetFromDataDirectory()) ||
		errors.Is(err, fs.ErrNotExist) && isEqual(previous.GetFromWorkingDirectory(), current.GetFromWorkingDirectory())
}
