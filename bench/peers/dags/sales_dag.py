"""The DAG that dropline replaces, over DuckDB. The job is the run's conf."""

import sales
from airflow.sdk import DAG, task


@task
def load(dag_run=None):
    with sales.connect(dag_run.conf["database"]) as db:
        sales.load(db, dag_run.conf)


@task
def aggregate(dag_run=None):
    with sales.connect(dag_run.conf["database"]) as db:
        sales.aggregate(db)


@task
def export(dag_run=None):
    with sales.connect(dag_run.conf["database"]) as db:
        sales.export(db, dag_run.conf)


@task
def notify(dag_run=None):
    sales.notify(dag_run.conf)


with DAG("sales", schedule=None):
    load() >> aggregate() >> export() >> notify()
