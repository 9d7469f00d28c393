from benchmarks.gate import Score, load_and_judge
from kdump_etl.answers.gate.kinds import kinds
from synth.history import write_history


def test_every_kind_is_found_on_its_first_night_among_the_traps(tmp_path):
    history = write_history(tmp_path / "drop", seed=3, nights=20, cases=14, incidents=1)
    score = Score()
    score.add(history, load_and_judge(tmp_path, 3))
    assert len(score.planted) >= 8 and set(score.planted) <= set(kinds())
    assert score.first_night == score.planted
    assert set(score.false_rows) <= {"case_failed"}  # A flaky case is not known to be so at its first failures.
    assert score.false_rows.total() <= 2
