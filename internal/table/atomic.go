package table

import (
	"bufio"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteFile atomically replaces a file with what write produces, which it compresses if path ends in .gz.
func WriteFile(path string, write func(io.Writer) error) error {
	if writePlain := write; strings.EqualFold(filepath.Ext(path), gzipExtension) {
		write = func(w io.Writer) error {
			compressor := gzip.NewWriter(w)
			return errors.Join(writePlain(compressor), compressor.Close())
		}
	}
	if err := replaceFile(path, write); err != nil {
		return newWriteError(path, err)
	}
	return nil
}

// CheckWritable finds out, before any work is done, whether WriteFile could create the file.
func CheckWritable(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return newWriteError(path, errors.New("it is a directory"))
	} else if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	temporaryFile, err := createTemporaryFile(path)
	if err != nil {
		return newWriteError(path, err)
	}
	return errors.Join(temporaryFile.Close(), os.Remove(temporaryFile.Name()))
}

func newWriteError(path string, err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func replaceFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		// A pipe or a device cannot be replaced.
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(writeBuffered(device, write), device.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temporaryFile, err := createTemporaryFile(path)
	if err != nil {
		return err
	}
	defer func() { _, _ = temporaryFile.Close(), os.Remove(temporaryFile.Name()) }()
	if exists {
		if err := temporaryFile.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := writeBuffered(temporaryFile, write); err != nil {
		return err
	}
	if err := errors.Join(temporaryFile.Sync(), temporaryFile.Close()); err != nil {
		return err
	}
	return os.Rename(temporaryFile.Name(), path)
}

// createTemporaryFile makes a file beside path. Unlike os.CreateTemp, it leaves the permissions to the user's umask.
func createTemporaryFile(path string) (*os.File, error) {
	name := filepath.Join(filepath.Dir(path), ".akin-"+rand.Text()[:10]+".tmp")
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func writeBuffered(w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
