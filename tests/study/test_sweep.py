"""The sweep's table, and the command. Only the smallest cells are run."""

import csv
import io
import re

import pytest

import bayeslab as bl
from bayeslab.app import jobs
from bayeslab.study import note, sweep, tables
from bayeslab.study.__main__ import main
from bayeslab.study.simulation import Scenario


@pytest.fixture
def two_cells(monkeypatch):
    monkeypatch.setattr(sweep, "CELLS", ((8, 2, 0.9), (32, 2, 0.0)))


def test_the_sweep_covers_the_appendix_once_before_it_repeats():
    scenarios, passes = zip(*(repeat.arguments for repeat in sweep.sweep(2).repeats), strict=True)
    assert sorted((each.n, each.k, each.rho) for each in scenarios[:26]) == sorted(note.APPENDIX)
    assert passes == (0,) * 26 + (1,) * 26


def test_the_table_holds_each_cells_study(two_cells):
    result = sweep.sweep(repeats=3).run()
    alone = bl.full_bayes_study(n=8, k=2, rho=0.9, n_test=100, repeats=3)
    wanted = alone.differences("rmse")["posterior-mean"]
    rows = list(csv.DictReader(io.StringIO(result.csv())))
    assert len(rows) == 2 * 7
    (row,) = (row for row in rows if (row["n"], row["method"]) == ("8", "posterior-mean"))
    assert float(row["rmse_minus_bayes"]) == pytest.approx(wanted.mean, rel=1e-5)
    assert float(row["log_loss"]) == pytest.approx(alone.log_loss["posterior-mean"].mean(), rel=1e-5)
    assert (row["repeats"], row["flagged"], row["carpenter_log_loss"]) == ("3", "0", "1.06")


def test_unconverged_cells_are_flagged_everywhere(two_cells, short_chains):
    result = sweep.sweep(repeats=1).run()
    assert {row["flagged"] for row in result.rows()} == {1}
    assert result.warnings[0].startswith("N = 8, K = 2, ρ = 0.9. Repeat 1: The chains cannot be trusted")
    assert tables.cells(result).count("**1 of 1**") == 2
    assert "nan" not in result.csv() + tables.cells(result)


def test_the_notes_figures_are_offered_only_for_his_settings():
    assert note.printed(Scenario(seed=5))["log_loss"]["map"] == 0.33
    assert note.printed(Scenario(n=128, k=128, rho=0))["log_loss"]["posterior-mean"] == 2.2
    assert note.printed(Scenario(prior_sd=1)) == note.printed(Scenario(n=201)) == {}


def test_the_command_prints_every_table(two_cells, tmp_path, capsys):
    main(["--repeats", "1", "--csv", str(tmp_path / "sweep.csv")])
    printed = capsys.readouterr().out
    first = f"| MAP | {bl.full_bayes_study(repeats=1).log_loss['map'][0]:.3f} |"
    assert printed.count(first) == 2  # In the experiment, and beside its single draws.
    assert "| Soft labels |" in printed
    assert "| 0.82, 0.90, 1.06 |" in printed
    assert (tmp_path / "sweep.csv").read_text(encoding="utf-8") == sweep.sweep(repeats=1).run().csv()


def test_the_printed_limit_is_the_one_that_a_server_applies(capsys):
    main(["limits"])
    most = int(re.search(r"\| The sweep \| (\d+) \|", capsys.readouterr().out)[1])
    assert jobs.refusal(sweep.sweep(most)) == ""
    assert f"repeats to {most} " in jobs.refusal(sweep.sweep(most + 1))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--repeats", "0"], "repeats must"), (["--csv", "."], "'.'"), (["labels", "--csv", "x"], "needs the")],
)
def test_the_command_refuses_bad_arguments(arguments, cause, capsys):
    with pytest.raises(SystemExit):
        main(arguments)
    assert cause in capsys.readouterr().err
