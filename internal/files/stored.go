package files

import (
	"hash/maphash"
	"slices"

	"github.com/akin/akin/internal/table"
)

// StoredRun describes the items of a run that a file continues. A run's answers hold only for the cells that it stored,
// so its file must be read as it was then, even where detection would now find another key, header or cell text.
type StoredRun struct {
	// Columns leaves out the id.
	Columns []string
	// FetchItems is called only where the file can be read in two ways.
	FetchItems func() (*Items, error)
}

func (s *StoredRun) getColumns() []string {
	if s == nil {
		return nil
	}
	return s.Columns
}

// chooseReading returns the detected reading, unless one that follows the stored columns and converts no cell has more
// of the stored cells. detected is nil if detectionErr is not.
func (s *StoredRun) chooseReading(
	detected *itemReading, detectionErr error, layout table.Layout, read func(table.Layout) (*itemReading, error),
) (*itemReading, error) {
	if detected != nil && !detected.hasConvertedCells && slices.Equal(detected.Columns, s.Columns) {
		return detected, nil
	}
	stored, err := s.FetchItems()
	if err != nil {
		return nil, err
	}
	storedCells, detectedCount := hashCells(stored), 0
	if detected != nil {
		if detectedCount = countShared(storedCells, hashCells(detected.Items)); detectedCount == len(storedCells) {
			return detected, nil
		}
	}
	layout.StoredColumns, layout.NoConversion = s.Columns, true
	if unconverted, err := read(layout); err == nil {
		// A few shared cells may be chance, as when the run is that of another file.
		cells := hashCells(unconverted.Items)
		if countShared(storedCells, cells) > max(detectedCount, min(len(storedCells), len(cells))/2) {
			return unconverted, nil
		}
	}
	return detected, detectionErr
}

var cellSeed = maphash.MakeSeed()

// hashCells returns the set of the items' ids and filled cells, each with the name of its column.
func hashCells(items *Items) map[uint64]bool {
	hashes := map[uint64]bool{}
	add := func(column string, cells []string) {
		for _, cell := range cells {
			if cell != "" {
				hashes[maphash.Comparable(cellSeed, [2]string{column, cell})] = true
			}
		}
	}
	if !items.Numbered {
		add("", items.IDs)
	}
	for column, name := range items.Columns {
		add(name, items.Cells[column])
	}
	return hashes
}

func countShared(first, second map[uint64]bool) (sharedCount int) {
	for hash := range second {
		if first[hash] {
			sharedCount++
		}
	}
	return sharedCount
}
