-- +goose Up
CREATE TABLE solver_runs (
    name    TEXT PRIMARY KEY,
    ledger  TEXT   NOT NULL,
    request TEXT   NOT NULL,
    running BIGINT NOT NULL,
    cancel  BIGINT NOT NULL,
    run     BYTEA  NOT NULL -- an akin.solver.v1.Run
);
CREATE INDEX solver_runs_running ON solver_runs (running);

CREATE TABLE solver_outcomes (
    run     TEXT  NOT NULL REFERENCES solver_runs (name) ON DELETE CASCADE,
    kind    TEXT  NOT NULL,
    version TEXT  NOT NULL,
    data    BYTEA NOT NULL,
    PRIMARY KEY (run, kind)
);

CREATE TABLE solver_cluster_names (
    run     TEXT   NOT NULL REFERENCES solver_runs (name) ON DELETE CASCADE,
    cluster BIGINT NOT NULL,
    name    TEXT   NOT NULL,
    PRIMARY KEY (run, cluster)
);
