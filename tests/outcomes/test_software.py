import pytest

from support.outcomes import decoded

A, B = "a1" * 20, "b2" * 20
LISTED = "Package  Version  Editable project location\n------- ------- ----\nNumPy  1.26.4\ntorch_npu  2.7.1 /src\n"
FROZEN = f"a==1.0\nb @ git+https://me:secret@example.com/b@{A}\n-e git+https://example.com/c@{B}#egg=c_d\n"
CASES = {
    f"Syncing repository: org/Ops\n[command]/usr/bin/git log -1 --format=%H\n{A}\n": {"commit.ops": A},
    f"Fetching upstream changes from https://example.com/ops.git\nChecking out Revision {A} (main)\n": {
        "commit.ops": A
    },
    "Reinitialized existing Git repository in /builds/org/ops/.git/\nChecking out 1a2b3c4d as detached HEAD\n": {
        "commit.ops": "1a2b3c4d"
    },
    f"Submodule path 'third_party/x': checked out '{B}'\n": {"commit.third_party/x": B},
    f"building things for you\nCommit hash: {A}\n": {},
    "Using Docker executor with image example.com/cann:8.3 ...\n": {"image": "example.com/cann:8.3"},
    f"docker pull cann:nightly\nDigest: sha256:{'c' * 64}\n": {
        "image": "cann:nightly",
        "image_digest": f"sha256:{'c' * 64}",
    },
    f"{LISTED}\nsteps 5\n": {"package.numpy": "1.26.4", "package.torch-npu": "2.7.1"},
    f"{LISTED}\n{LISTED.replace('1.26.4', '2.1.3')}": {"package.numpy": "2.1.3", "package.torch-npu": "2.7.1"},
    f"+ pip freeze\n{FROZEN}": {"package.a": "1.0", "package.b": f"git+https://example.com/b@{A}", "package.c-d": B},
    "Collecting numpy==1.26.4\ntorch==2.7.1\n": {},
}


@pytest.mark.parametrize("prefix", ["", "[2026-03-01T10:00:00.100Z] ", "job\tstep\t2026-03-01T10:00:00.1234567Z "])
def test_commits_images_and_packages_under_any_prefix(prefix):
    for text, expected in CASES.items():
        rows = decoded("".join(prefix + line for line in text.splitlines(keepends=True)), "console.log")["run_facts"]
        assert {row["name"]: row["value"] for row in rows if row["name"] != "commit"} == expected, text
