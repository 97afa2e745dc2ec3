"""Load each Workday report in a task of its own, so that workers share the reports.

Every worker needs the tap and the target on PATH, and one shared folder, named
by the variable workday_folder, that holds sync.sh and config.json.
"""

from datetime import UTC, datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG(
    dag_id="workday",
    schedule="15 * * * *",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_tasks=2,  # each task makes up to the config's concurrency of requests
):
    for report in ("cost_centers", "workers", "journal_lines"):
        BashOperator(
            task_id=report,
            bash_command='"$FOLDER/sync.sh" "$FOLDER" target-jsonl',
            # sync.sh passes REPORT to the tap as --select.
            env={"FOLDER": "{{ var.value.workday_folder }}", "REPORT": report},
            append_env=True,
            skip_on_exit_code=99,  # this report's last run still holds its lock
        )
