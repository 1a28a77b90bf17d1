"""Parquet as other tools write and read it.

    peers.py write DIR ROWS TOOL...   writes rows.json, and the same rows as each tool stores them
    peers.py check FILE ROWS TOOL...  fails unless each tool reads those rows from FILE

The tools are pyarrow, pandas, polars, duckdb and spark. The files in this folder are those of `write . 60` with all five.
"""
import base64
import datetime as dt
import json
import os
import shutil
import sys
import tempfile
import time
import uuid
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

UTC = dt.timezone.utc
STOP = pa.struct([("name", pa.string()), ("legs", pa.list_(pa.int64()))])

# Each column has a type, a value for row i, and a period of nulls.
COLUMNS = {
    "id": (pa.int64(), lambda i: i, 0),
    "flag": (pa.bool_(), lambda i: i % 3 == 0 or i > 35, 7),
    "i8": (pa.int8(), lambda i: i * 85 % 256 - 128, 5),
    "i32": (pa.int32(), lambda i: (-1) ** i * (2**31 - 1 - i), 11),
    "i64": (pa.int64(), lambda i: (-1) ** i * (2**63 - 1 - i * i), 13),
    "u32": (pa.uint32(), lambda i: (2**32 - 1 - i) * (i % 2), 9),
    "u64": (pa.uint64(), lambda i: (2**64 - 1 - i) * (i % 2), 9),
    "f16": (pa.float16(), lambda i: (i % 100 - 9) / 4, 6),
    "f32": (pa.float32(), lambda i: i / 8 - 2, 6),
    "f64": (pa.float64(), lambda i: i / 3, 4),
    "text": (pa.string(), lambda i: "Köln" * (i % 4) + "x" * (i // 20 % 9), 8),
    "data": (pa.binary(), lambda i: bytes([255, i % 256] * (i % 3)), 10),
    "price": (pa.decimal128(9, 2), lambda i: Decimal(i * 37 - 99).scaleb(-2), 12),
    "exact": (pa.decimal128(38, 10), lambda i: Decimal(f"{(-7) ** (i % 32)}.{i:010}"), 12),
    "uuid": (pa.uuid(), lambda i: uuid.UUID(int=(i + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128), 14),
    "day": (pa.date32(), lambda i: dt.date(1 + i * 97 % 2400, 1 + i % 12, 28), 15),
    "moment": (pa.timestamp("us", "UTC"), lambda i: dt.datetime(2 + i * 131 % 2400, 2, 3, 4, 5, 6, i % 999, UTC), 16),
    "recent": (pa.timestamp("ms", "UTC"), lambda i: dt.datetime(1950 + i % 99, 7, 1, 23, 59, 59, i % 999 * 1000, UTC), 17),
    "clock": (pa.time64("us"), lambda i: dt.time(i % 24, 1, 2, i % 999), 18),
    "span": (pa.duration("us"), lambda i: dt.timedelta(hours=i * 7 % 500, milliseconds=i), 19),
    "numbers": (pa.list_(pa.int32()), lambda i: [None if j == 2 else i + j for j in range(i % 5)], 7),
    "grid": (pa.list_(pa.list_(pa.float64())), lambda i: [None if j == 1 else [i / 2] * j for j in range(i % 4)], 9),
    "stops": (pa.list_(STOP), lambda i: [None if j == 1 else {"name": [None, "a"][i % 2], "legs": [None, [], [i, j]][i % 3]} for j in range(i % 4)], 5),
    "inner": (pa.struct([("a", pa.int64()), ("wait", pa.duration("us"))]), lambda i: {"a": [i, None][i % 2], "wait": dt.timedelta(seconds=i)}, 3),
    "counts": (pa.map_(pa.string(), pa.int64()), lambda i: {f"k{j}": None if j == 1 else i for j in range(i % 4)}, 6),
}


def rows(n):
    return [{name: None if gap and i % gap == gap - 1 else value(i) for name, (_, value, gap) in COLUMNS.items()} for i in range(n)]


def table(n, without=()):
    plain = [{**row, "uuid": row["uuid"] and row["uuid"].bytes} for row in rows(n)]
    return pa.table({name: pa.array([row[name] for row in plain], kind) for name, (kind, _, _) in COLUMNS.items() if name not in without})


def spelled(value):
    """A value as Go's encoding/json reads it."""
    match value:
        case dict():
            return {key: spelled(item) for key, item in value.items()}
        case list():
            return [spelled(item) for item in value]
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
        case dt.datetime():
            return value.replace(tzinfo=None).isoformat() + "Z"
        case dt.date():
            return value.isoformat() + "T00:00:00Z"
        case dt.time():
            return spelled(dt.datetime.combine(dt.date.min, value) - dt.datetime.min)
        case dt.timedelta():
            return value // dt.timedelta(microseconds=1) * 1000
        case Decimal():
            return f"{value:f}"
        case uuid.UUID():
            return str(value)
    return value


def write_pyarrow(folder, n):
    t = table(n)
    small = {"data_page_size": n, "write_batch_size": 1 + n // 3, "write_statistics": False}
    pq.write_table(t, folder / "pyarrow.parquet")
    pq.write_table(t, folder / "pyarrow-v2-gzip.parquet", data_page_version="2.0", compression="gzip", write_page_checksum=True, **small)
    pq.write_table(t, folder / "pyarrow-plain-brotli.parquet", use_dictionary=False, compression="brotli", row_group_size=n * 2 // 3)
    pq.write_table(t, folder / "pyarrow-int96-lz4.parquet", use_deprecated_int96_timestamps=True, store_decimal_as_integer=True,
                   use_compliant_nested_type=False, compression="lz4", dictionary_pagesize_limit=n, **small)
    encodings = {"flag": "RLE", "data": "DELTA_LENGTH_BYTE_ARRAY"}
    encodings |= dict.fromkeys(["id", "i32", "i64", "u32", "day", "numbers.list.element"], "DELTA_BINARY_PACKED")
    encodings |= dict.fromkeys(["text", "exact", "stops.list.element.name"], "DELTA_BYTE_ARRAY")
    encodings |= dict.fromkeys(["f16", "f32", "f64", "u64", "i8", "price"], "BYTE_STREAM_SPLIT")
    pq.write_table(t, folder / "pyarrow-delta.parquet", use_dictionary=False, column_encoding=encodings, data_page_version="2.0", compression="none")
    pq.write_table(pa.table({"text": pa.DictionaryArray.from_arrays([0] * 3000, ["x" * 3_000_000])}), folder / "long-text.pq",
                   compression="zstd", write_statistics=False, dictionary_pagesize_limit=1 << 30)


def write_pandas(folder, n):
    frame = table(n).select(["id", "f64", "text", "recent", "span"]).to_pandas()
    frame = frame.astype({"text": "category", "span": "timedelta64[ns]", "recent": "datetime64[ns, Europe/Berlin]"})
    frame.to_parquet(folder / "pandas.parquet")


def write_polars(folder, n):
    import polars as pl
    frame = pl.from_arrow(table(n, ["uuid", "counts"]))
    frame.write_parquet(folder / "polars.parquet")
    frame.with_columns(pl.col("text").cast(pl.Categorical), pl.col("span").dt.cast_time_unit("ms")).write_parquet(
        folder / "polars-lz4.parquet", compression="lz4")


def write_duckdb(folder, n):
    import duckdb
    duckdb.register("rows", table(n, ["f16"]))
    duckdb.sql(f"copy rows to '{folder}/duckdb.parquet'")
    duckdb.sql(f"copy rows to '{folder}/duckdb-v2.parquet' (parquet_version v2, compression zstd)")
    duckdb.sql(f"copy (select 'infinity'::date as day, interval 1 month as span) to '{folder}/unbounded.pq' (format parquet)")


def spark():
    from pyspark.sql import SparkSession
    os.environ["TZ"] = "UTC"
    time.tzset()
    return (SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.driver.host", "127.0.0.1").config("spark.sql.session.timeZone", "UTC").getOrCreate())


def write_spark(folder, n):
    session, scratch = spark(), Path(tempfile.mkdtemp())

    def save(frame, name, **settings):
        for key, value in settings.items():
            session.conf.set("spark.sql.parquet." + key.replace("_", "."), value)
        frame.coalesce(1).write.parquet(str(scratch / "out"), mode="overwrite")
        shutil.copy(next(scratch.glob("out/part-*")), folder / name)

    pq.write_table(table(n, ["f16", "u32", "u64", "uuid", "clock"]), scratch / "in")
    frame = session.read.parquet(str(scratch / "in"))
    interval = "make_dt_interval(0, 0, 0, 0.000001) * {}".format
    frame = frame.selectExpr(*[c for c in frame.columns if c not in ("span", "inner")], interval("span") + " as span",
                             f"if(`inner` is null, null, named_struct('a', `inner`.a, 'wait', {interval('`inner`.wait')})) as `inner`")
    save(frame, "spark.parquet")
    save(frame, "spark-legacy.parquet", writeLegacyFormat=True, datetimeRebaseModeInWrite="LEGACY", int96RebaseModeInWrite="LEGACY",
         compression_codec="lz4")
    save(session.sql("select array(named_struct('a', 1), named_struct('a', 2)) as structs, array(array(3), array(4, 5)) as lists"), "two-levels.pq")
    session.conf.set("parquet.writer.version", "v2")
    save(frame, "spark-v2-micros.parquet", outputTimestampType="TIMESTAMP_MICROS", compression_codec="zstd")
    session.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
    save(session.sql("select explode(array(timestamp'1950-01-01 00:00:00Z', timestamp'1800-01-01 00:00:00Z')) as moment"), "legacy-zone.pq")
    shutil.rmtree(scratch)


def read_pyarrow(path):
    return pq.read_table(path).to_pylist()


def read_pandas(path):
    import pandas as pd
    return pa.Table.from_pandas(pd.read_parquet(path, dtype_backend="pyarrow")).to_pylist()


def read_polars(path):
    import polars as pl
    return pl.read_parquet(path).to_arrow().to_pylist()


def read_duckdb(path):
    """DuckDB takes no notice of Arrow's schema, so it sees a duration as microseconds."""
    import duckdb
    duckdb.sql("set timezone = 'UTC'")
    for column in ("i32", "u32", "u64", "f64", "text", "day"):  # Wrong bounds would have it pass over rows.
        for bound in duckdb.sql(f"select min(v), max(v) from (select unnest(list({column})) v from '{path}')").fetchone():
            assert duckdb.execute(f"select count(*) from '{path}' where {column} = ?", [bound]).fetchone()[0], column
    return [
        {**row, "span": row["span"] and dt.timedelta(microseconds=row["span"]), "clock": row["clock"] and dt.timedelta(microseconds=row["clock"]),
         "inner": row["inner"] and {**row["inner"], "wait": dt.timedelta(microseconds=row["inner"]["wait"])}}
        for row in pa.table(duckdb.sql(f"from '{path}'")).to_pylist()]


def read_spark(path):
    return [{**row.asDict(True), "u64": row.u64 if row.u64 is None else int(row.u64)} for row in spark().read.parquet(path).collect()]


def check(path, n, tool):
    found = globals()["read_" + tool](path)
    assert len(found) == n, f"{tool} reads {len(found)} rows"
    for got, want in zip(found, spelled(rows(n))):
        if isinstance(got["counts"], list):
            got["counts"] = dict(entry.values() if isinstance(entry, dict) else entry for entry in got["counts"])
        for name, value in spelled(got).items():
            assert value == want[name], f"{tool}, row {want['id']}, {name}: {value!r}, want {want[name]!r}"


if __name__ == "__main__":
    command, path, count, *tools = sys.argv[1:]
    if command == "write":
        Path(path, "rows.json").write_text("[" + ",\n".join(json.dumps(row, separators=(",", ":")) for row in spelled(rows(int(count)))) + "]\n")
    for tool in tools:
        if command == "write":
            globals()["write_" + tool](Path(path).resolve(), int(count))
        else:
            check(path, int(count), tool)
