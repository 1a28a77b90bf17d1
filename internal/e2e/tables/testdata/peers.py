"""peers.py FOLDER TOOL...: check that each tool reads the expected rows from every file and folder of parts."""
import sys
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

TEXTS = ["plain", 'a "quoted", b', "two\nlines", " spaced ", "é😀", "back\\slash", "01234"]
AMOUNTS = [0.1, -2.5e-7, 1e21, 4.0, 1 / 3, sys.float_info.max, -123456.789]
INTEGERS = [[i % 7, -3 * i, i * i % 1_000_003, i * i % 1_000_003 << 40, 2**63 - 1 - i][i // 35_000] for i in range(150_001)]
COLUMNS = ["id", "some text", "amount", "flag", "day", "at"]


def expected(i):
    at = datetime(2024, 3, 31, i, 0, 0, 123456, timezone(timedelta(hours=2)))
    rest = (TEXTS[i], AMOUNTS[i], i % 2 == 0, date(1969, 12, 28) + timedelta(i)) if i < len(TEXTS) else (None,) * 4
    return (2**63 - 10 + i, *rest, at)


def normal(row):
    """Times may stay text where a tool does not look for them in text, and may lose their zone if they are in UTC."""
    *rest, day, at = row
    day, at = (datetime.fromisoformat(x) if isinstance(x, str) else x for x in (day, at))
    return (*rest, day.date() if isinstance(day, datetime) else day, at if at.tzinfo else at.replace(tzinfo=timezone.utc))


def parts(path, kind):
    return sorted(path.glob("*." + kind)) if path.is_dir() else [path]


def pandas(path, kind, only=None):
    import pandas as pd
    if only:
        return pd.read_parquet(path, columns=[only])[only].tolist()
    read = {"csv": lambda p: pd.read_csv(p, float_precision="round_trip", dtype={"some text": str}),
            "jsonl": lambda p: pd.read_json(p, lines=True, precise_float=True, dtype=False)}
    frame = pd.read_parquet(path) if kind == "parquet" else pd.concat(map(read[kind], parts(path, kind)))
    return frame.columns, [[None if pd.isna(x) else x for x in row] for row in frame.astype(object).values]


def polars(path, kind, only=None):
    import polars as pl
    if only:
        return pl.read_parquet(path)[only].to_list()
    read = {"csv": lambda p: pl.read_csv(p, try_parse_dates=True), "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}[kind]
    frame = read(path / ("*." + kind) if path.is_dir() and kind != "parquet" else path)
    return frame.columns, frame.rows()


def duckdb(path, kind, only=None):
    import duckdb
    if only:
        return [x for x, in duckdb.sql(f"select {only} from '{path}'").fetchall()]
    duckdb.sql("set TimeZone = 'UTC'")
    name = path / ("*." + kind) if path.is_dir() else path
    table = duckdb.sql(f"""select * replace ("at"::timestamptz::timestamp as "at") from read_{kind.replace("jsonl", "json")}('{name}')""")
    return table.columns, table.fetchall()


def spark(path, kind, only=None):
    from pyspark.sql import SparkSession
    read = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate().read
    if only:
        return [x for x, in read.parquet(str(path)).select(only).collect()]
    if kind == "csv":
        frame = read.csv(str(path), header=True, inferSchema=True, multiLine=True, escape='"')
    else:
        frame = read.json(str(path)).select(COLUMNS) if kind == "jsonl" else read.parquet(str(path))
    return frame.columns, [[x.astimezone() if isinstance(x, datetime) else x for x in row] for row in frame.collect()]


if __name__ == "__main__":
    paths, faults = sorted(Path(sys.argv[1]).iterdir()), []
    integers = next(path for path in paths if path.stem == "integers")
    paths.remove(integers)
    assert len(paths) == 12, paths
    for tool in sys.argv[2:]:
        if globals()[tool](integers, "parquet", "id") != INTEGERS:
            faults.append(f"{tool}: the integers differ")
        for path in paths:
            kind = path.name.removeprefix("t.").split(".")[0]
            try:
                columns, rows = globals()[tool](path, kind)
                got = sorted(map(normal, rows), key=lambda row: row[0])
                assert list(columns) == COLUMNS and got == [expected(i) for i in range(8)], (columns, got)
            except Exception as fault:
                faults.append(f"{tool}, {path.name}: {str(fault)[:1500]}")
    sys.exit("\n".join(faults) or None)
