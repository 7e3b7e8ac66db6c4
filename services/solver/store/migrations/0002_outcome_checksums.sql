-- +goose Up
-- The CRC-32 (IEEE) of data. It is NULL in rows written at schema version 1.
ALTER TABLE solver_outcomes ADD COLUMN checksum BIGINT;
