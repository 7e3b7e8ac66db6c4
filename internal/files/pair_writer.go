package files

import (
	"io"
	"strconv"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/table"
)

// PairWriter writes answers as `a,b,answer,labeler,shared`. A count fills shared and not answer. It must be flushed.
type PairWriter struct{ out *table.Writer }

// NewPairWriter starts the table.
func NewPairWriter(w io.Writer) PairWriter {
	p := PairWriter{table.NewWriter(w)}
	p.out.Write("a", "b", "answer", "labeler", "shared")
	return p
}

// WritePair adds an answer.
func (p PairWriter) WritePair(record *oraclev1.Record) {
	line, shared := newPairLine(record), ""
	if line.Shared != nil {
		shared = strconv.Itoa(int(*line.Shared))
	}
	p.out.Write(line.A, line.B, line.Answer, line.Labeler, shared)
}

// Flush returns the first error of any write.
func (p PairWriter) Flush() error { return p.out.Flush() }
