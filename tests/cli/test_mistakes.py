"""A user's mistake gets one message and exit status 2."""

from click.testing import CliRunner

from invoice_assets.cli import COMMANDS, main


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def assert_refused(result, cause):
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_help_lists_every_command():
    assert all(f"\n  {name} " in invoke("--help").stdout for name in COMMANDS)


def test_a_folder_that_is_no_company_is_left_alone(tmp_path):
    assert_refused(invoke("run", tmp_path), "is not a company folder")
    assert list(tmp_path.iterdir()) == []


def test_the_demo_never_goes_into_a_folder_in_use(company):
    assert_refused(invoke("demo", company.root), "already in use")


def test_a_misnamed_export_stops_the_run(company):
    (company.root / "orders (1).csv").write_text("po_id\n")
    assert_refused(invoke("run", company.root), "orders (1).csv")


def test_a_bad_schedule_is_named(company):
    company.settings_file.write_text('[schedule]\ncron = "daily"\n')
    assert_refused(invoke("run", company.root), "schedule")


def test_init_keeps_what_is_there_and_its_empty_company_runs(company):
    company.settings_file.write_text("# mine\n")
    assert invoke("init", company.root).exit_code == 0
    assert company.settings_file.read_text() == "# mine\n"
    assert (company.root / "templates" / "purchase_orders.csv").exists()
    assert invoke("run", company.root).exit_code == 0
