import pytest

import fofgraph

RING = "".join(f"{n} {n % 8 + 1}\n{n} {(n + 2) % 8 + 1}\n" for n in range(1, 9))


def read(tmp_path, text, **options):
    (file := tmp_path / "f.txt").write_text(text)
    return fofgraph.read(file, **options).graph


@pytest.mark.parametrize("options", [{}, {"undirected": True}])
def test_a_total_row_is_refused(tmp_path, options):
    with pytest.raises(fofgraph.InputError, match="Total"):
        read(tmp_path, f"source target\n{RING}Total 16\n", **options)


def test_a_user_called_total_is_kept(tmp_path):
    assert read(tmp_path, f"source target\n{RING}Total 3\n").users == 9


def test_a_size_line_needs_a_decision(tmp_path):
    with pytest.raises(fofgraph.InputError, match="skip_lines=1"):
        read(tmp_path, f"8 16\n{RING}")
    assert len(read(tmp_path, f"8 16\n{RING}", skip_lines=1).follows) == 16
    assert len(read(tmp_path, f"8 16\n{RING}", header=False).follows) == 17
