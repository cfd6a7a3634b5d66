"""dlt by its fast route: Arrow batches, which skip its normalizer, loaded as Parquet.

Its own read_csv_duckdb(use_pyarrow=True) is that route too, but opens each file apart and through
Python. One read of all the files is as quick for a large file, and much quicker for many small ones.
"""

import json
import sys

import dlt
import sales

with open(sys.argv[1]) as file:
    job = json.load(file)


@dlt.resource(write_disposition="append")
def current_sales():
    with sales.connect() as reader:
        yield from reader.execute(sales.READ_FILES, {"files": job["files"]}).to_arrow_reader(1_000_000)


with sales.connect(job["database"]) as db:
    pipeline = dlt.pipeline("sales", destination=dlt.destinations.duckdb(db), dataset_name="sales_data")
    pipeline.run(current_sales, loader_file_format="parquet")
    sales.aggregate(db)
    sales.export(db, job)
sales.notify(job)
