package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
)

// BlockBytes is the size at which to start another block.
const BlockBytes = 256 << 10

// pageBlocks is how many blocks are read at once. No connection is held between pages, however slow the reader.
const pageBlocks = 32

// Block is a stretch of a series.
type Block struct {
	Series string
	// Position is the number of entries before the block, and Entries the number in it.
	Position, Entries int64
	Data              []byte
}

func checksum(data []byte) int64 { return int64(crc32.ChecksumIEEE(data)) }

func putBlock(tx *database.Tx, run string, block Block) error {
	_, err := tx.Exec(`INSERT INTO oracle_blocks VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (run, series, position) DO UPDATE SET entries = $4, checksum = $5, data = $6`,
		run, block.Series, block.Position, block.Entries, checksum(block.Data), block.Data)
	return err
}

// Length is the number of entries in a series.
func (s *Store) Length(ctx context.Context, run, series string) (length int64, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) error {
		return tx.Row(`SELECT position + entries FROM oracle_blocks WHERE run = $1 AND series = $2
			ORDER BY position DESC LIMIT 1`, run, series).Scan(&length)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return length, err
}

// ListSeries returns the names of a run's series that start with prefix.
func (s *Store) ListSeries(ctx context.Context, run, prefix string) (names []string, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) error {
		names = nil
		return tx.Each(func(row *sql.Rows) error {
			names = append(names, "")
			return row.Scan(&names[len(names)-1])
		}, "SELECT series FROM oracle_blocks WHERE run = $1 AND position = 0 AND substr(series, 1, length($2)) = $2", run, prefix)
	})
	return names, err
}

// ScanAll passes on every block of one of a run's series.
func (s *Store) ScanAll(ctx context.Context, head Head, series string, visit func(Block) error) error {
	length, err := s.Length(ctx, head.GetRun(), series)
	if err != nil {
		return err
	}
	return s.Scan(ctx, head, series, length, visit)
}

// ReadMessage merges every block of a series into message. A missing series leaves it unchanged.
func (s *Store) ReadMessage(ctx context.Context, head Head, series string, message proto.Message) error {
	return s.ScanAll(ctx, head, series, func(block Block) error {
		if err := (proto.UnmarshalOptions{Merge: true}).Unmarshal(block.Data, message); err != nil {
			return s.Damaged(err)
		}
		return nil
	})
}

// Scan passes on, in order, the blocks that hold the first length entries of one of a run's series.
func (s *Store) Scan(ctx context.Context, head Head, series string, length int64, visit func(Block) error) error {
	for position := int64(0); position < length; {
		page, err := s.page(ctx, head.GetRun(), series, position, length)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return s.missing(ctx, head, series)
		}
		for _, block := range page {
			if block.Position != position || block.Entries <= 0 {
				return s.missing(ctx, head, series)
			}
			if err := visit(block); err != nil {
				return err
			}
			position += block.Entries
		}
	}
	return nil
}

func (s *Store) page(ctx context.Context, run, series string, from, to int64) (page []Block, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) error {
		page = nil
		return tx.Each(func(row *sql.Rows) error {
			block := Block{Series: series}
			var sum int64
			if err := row.Scan(&block.Position, &block.Entries, &sum, &block.Data); err != nil {
				return s.Damaged(err)
			}
			if sum != checksum(block.Data) {
				return s.Damaged(fmt.Errorf("a block of run %q fails its checksum", run))
			}
			page = append(page, block)
			return nil
		}, `SELECT position, entries, checksum, data FROM oracle_blocks
			WHERE run = $1 AND series = $2 AND position >= $3 AND position < $4 ORDER BY position LIMIT $5`,
			run, series, from, to, pageBlocks)
	})
	return page, err
}

// missing tells a series that was replaced while it was being read from one that is damaged.
func (s *Store) missing(ctx context.Context, head Head, series string) error {
	now, err := s.Head(ctx, head.GetRun())
	if err != nil {
		return err
	}
	if now.ItemsVersion != head.ItemsVersion {
		return rpc.Errorf(codes.Aborted, "the items of run %q changed while it was being read: try again", head.GetRun())
	}
	return s.Damaged(fmt.Errorf("run %q lacks part of its series %q", head.GetRun(), series))
}
