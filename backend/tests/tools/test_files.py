import pytest

from tests.support.things import posix_only


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


@pytest.fixture(autouse=True)
def two_files(workspace):
    for name in ("a.txt", "b.txt"):
        (workspace / name).write_text(name, encoding="utf-8")


def test_a_batch_runs_in_order(use, workspace):
    operations = [
        {"action": "mkdir", "path": "empty/inner"},
        {"action": "move", "path": "a.txt", "to": "2026/"},
        {"action": "copy", "path": "2026", "to": "copy"},
        {"action": "move", "path": "b.txt", "to": "B.txt"},
        {"action": "delete", "path": "2026"},
    ]
    assert not use("files", operations=operations).is_error
    assert tree(workspace) == ["B.txt", "copy", "copy/a.txt", "empty", "empty/inner"]


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ({"action": "move", "path": "a.txt", "to": "b.txt"}, "already exists"),
        ({"action": "copy", "path": "made", "to": "made/in"}, "inside itself"),
        ({"action": "delete", "path": "absent"}, "does not exist"),
        ({"action": "delete", "path": "."}, "holds the workspace"),
    ],
)
def test_a_batch_stops_at_a_bad_step_and_says_how_far_it_got(use, workspace, operation, cause):
    steps = [{"action": "mkdir", "path": "made"}, operation, {"action": "delete", "path": "a.txt"}]
    text = use("files", operations=steps).text
    assert text.startswith("Made made\nStopped at step 2 of 3")
    assert cause in text
    assert tree(workspace) == ["a.txt", "b.txt", "made"]


@posix_only
def test_deleting_a_link_leaves_what_it_points_to(use, workspace):
    (workspace / "box").mkdir()
    (workspace / "box" / "up").symlink_to(workspace)
    use("files", operations=[{"action": "delete", "path": "box"}])
    assert tree(workspace) == ["a.txt", "b.txt"]
