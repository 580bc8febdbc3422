"""A separate Sail server, with the inbox and all that its workers see in a bucket."""

import shutil

import yaml

from invoice_assets.model.company import Company
from invoice_assets.orchestration.running import run_company
from tests.companies import CHECKOUT, command, published_rows, statuses
from tests.servers import s3_server, sail_server
from tests.volume import expected_statuses, make_company


def deployed_sizes():
    *_, server = yaml.safe_load_all((CHECKOUT / "deploy" / "sail.yaml").read_text(encoding="utf-8"))
    [container] = server["spec"]["template"]["spec"]["containers"]
    given = {variable["name"]: variable.get("value") for variable in container["env"]}
    sizes = ("CLUSTER__WORKER_TASK_SLOTS", "CLUSTER__WORKER_MAX_COUNT", "EXECUTION__DEFAULT_PARALLELISM")
    return {f"SAIL_{name}": given[f"SAIL_{name}"] for name in sizes}


def test_a_cluster_gives_the_same_tables_as_the_embedded_engine(tmp_path):
    embedded = make_company(tmp_path / "embedded", 6)
    remote = Company.open(shutil.copytree(embedded.root, tmp_path / "remote", ignore=shutil.ignore_patterns("*.pdf")))
    run_company(embedded)

    with s3_server("payables") as (environment, bucket), sail_server(environment | deployed_sizes()) as (url, _):
        bucket.put(f"{embedded.inbox}/", "payables/inbox/", recursive=True)
        with remote.settings_file.open("a") as settings:
            settings.write(f'[engine]\nurl = "{url}"\n')
            settings.write('[storage]\nurl = "s3://payables/engine"\ninbox_url = "s3://payables/inbox"\n')
        finished = command("run", remote.root, env=environment)
        assert finished.returncode == 0, finished.stderr
        bucket.invalidate_cache()
        assert bucket.ls("payables/engine") == [f"payables/engine/{name}" for name in ("cache", "originals", "tables")]

    assert {path.name for path in remote.output.iterdir()} == {"CURRENT", "RECORDS", "generations", "latest"}
    assert statuses(remote) == expected_statuses(range(6))
    assert published_rows(remote) == published_rows(embedded)
