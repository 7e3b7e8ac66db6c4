-- +goose Up
-- The length of a run's series of sets, their answers and their withdrawals.
ALTER TABLE oracle_ledgers ADD COLUMN set_entries BIGINT NOT NULL DEFAULT 0;

-- +goose Down
ALTER TABLE oracle_ledgers DROP COLUMN set_entries;
