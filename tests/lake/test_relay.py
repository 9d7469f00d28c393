import pickle
import shutil

from kdump_etl.intake.runs import runs_of
from kdump_etl.lake.layout import RELAYED, Layout
from kdump_etl.load.relay import relayed
from kdump_etl.load.run import loading
from kdump_etl.options import LoadOptions
from support import buckets
from support.runs import column, dump, packed, write


def test_a_worker_needs_only_the_drop_folder_and_the_bucket(bucket, new_machine, tmp_path):
    [run] = runs_of([write(tmp_path / "night", {"a.bin": dump(1), "b.zip": packed({"b.bin": dump(2)}, "zip")})])
    layout = Layout.create(bucket)

    def elsewhere(calls):
        sent = [pickle.dumps(call) for call in calls]
        assert buckets.SECRET.encode() not in b"".join(sent)
        hidden = shutil.move(layout.root, tmp_path / "out of reach")
        new_machine()
        files = [file for call in sent for file in pickle.loads(call)()]
        shutil.move(hidden, layout.root)
        return files

    with loading(run, layout, LoadOptions(), 1) as load:
        assert load.commit(relayed(layout, load.batches, elsewhere)).files_loaded == 2
    assert column(bucket, "select message from prints order by 1") == ["n=1", "n=2"]
    assert not layout.store.list_under(RELAYED)
