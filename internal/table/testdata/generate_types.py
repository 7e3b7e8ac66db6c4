"""Writes types.parquet with pyarrow, so that the reader is tested on a file from another implementation."""

import datetime
import decimal
import uuid

import pyarrow as pa
import pyarrow.parquet as pq

columns = {
    "id": pa.array([1, 2**63 + 1], pa.uint64()),
    "date": [datetime.date(2024, 1, 5), None],
    "local": [datetime.datetime(1960, 1, 5, 3, 4, 5, 600), None],
    "utc": pa.array([0, 1], pa.timestamp("s", tz="UTC")),
    "time": [datetime.time(1, 2, 3), None],
    "price": [decimal.Decimal("-1.50"), decimal.Decimal("3")],
    "half": pa.array([0.5, float("nan")], pa.float32()).cast(pa.float16()),
    "open": [True, None],
    "tags": [["é", None], []],
    "user": [{"name": "Ann", "scores": [0.25, 2]}, None],
    "links": [[{"to": 1}, {"to": 2}], None],
    "image": [bytes(range(128, 200)), None],
    "kind": pa.array(["p", "q"]).dictionary_encode(),
    "uuid": pa.array([uuid.UUID(int=5).bytes, None], pa.uuid()),
}
pq.write_table(pa.table(columns), "types.parquet", row_group_size=1, compression="zstd", store_schema=False)
