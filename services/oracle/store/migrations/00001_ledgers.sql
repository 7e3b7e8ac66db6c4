-- +goose Up
CREATE TABLE oracle_ledgers (
    run TEXT PRIMARY KEY,
    ledger BYTEA NOT NULL, -- an akin.oracle.v1.Ledger
    items_version TEXT NOT NULL,
    logged BIGINT NOT NULL,
    withdrawals BIGINT NOT NULL
);

-- Items, answers and vectors are kept in packed batches: a row each would cost more than all the inference.
CREATE TABLE oracle_blocks (
    run TEXT NOT NULL,
    series TEXT NOT NULL,
    position BIGINT NOT NULL,
    entries BIGINT NOT NULL,
    checksum BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (run, series, position)
);

-- +goose Down
DROP TABLE oracle_blocks;
DROP TABLE oracle_ledgers;
