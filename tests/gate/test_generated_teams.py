from benchmarks.nights import judge_stories
from synth.teams import BREAKS, UPSETS, draw_story, write_story

SOME_EVENTS = (
    *("it_always_failed_on_another_chip", "a_shard_is_missing", "the_second_node_is_lost", "a_rerun_dies"),
    *("a_rerun_passes", "a_known_fault_comes", "a_chinese_excel_saves_the_table", "the_script_kills_its_server"),
)


def test_the_gate_is_right_on_generated_teams(tmp_path):
    stories = [draw_story(seed, event) for seed, event in enumerate(SOME_EVENTS)]
    assert [str(judged) for judged in judge_stories(tmp_path, stories) if not judged.is_right] == []


def test_every_event_can_be_written(tmp_path):
    for seed, event in enumerate(sorted({*BREAKS, *UPSETS} - {"a_progress_bar_runs_to_17_mib"})):
        story = draw_story(seed, event)
        assert story.is_broken == (event in BREAKS)
        story.nights = story.nights[-1:]
        assert all(path.is_dir() for load in write_story(tmp_path, story) for path in load.paths)
