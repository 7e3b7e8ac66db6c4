-- +goose Up
CREATE TABLE bench_experiments (
    name       TEXT PRIMARY KEY,
    -- Changes whenever queued trials are to be forgotten.
    revision   TEXT NOT NULL,
    definition BYTEA NOT NULL
);

CREATE TABLE bench_trials (
    experiment  TEXT NOT NULL,
    setup       TEXT NOT NULL,
    seed        BIGINT NOT NULL,
    error       TEXT NOT NULL,
    -- Both are akin.bench.v1.Trial messages. The large part stands apart, since only reports read it.
    outcome     BYTEA NOT NULL,
    diagnostics BYTEA NOT NULL,
    PRIMARY KEY (experiment, setup, seed)
);
