import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from rfstudio.kernels import cache
from rfstudio.kernels.jit import kernel


def double(number):
    return 2 * number


def has_to_compile(argument=21):
    """Run a fresh kernel, as a new process would."""
    fresh = kernel(double)
    assert fresh(argument) == 2 * argument
    return not fresh.stats.cache_hits


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RFSTUDIO_CACHE", str(tmp_path / "cache"))
    return cache.cache_folder()


def test_a_kernel_is_compiled_once_and_then_loaded(folder):
    assert has_to_compile()
    assert not has_to_compile()
    assert [path.suffix for path in folder.iterdir()] == [".bin"]


def test_other_argument_types_get_their_own_file():
    assert has_to_compile(21)
    assert has_to_compile(1.25)
    assert not has_to_compile(21)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:],
    ],
    ids=["empty", "cut short", "one bit"],
)
def test_a_damaged_file_is_replaced(folder, damage):
    has_to_compile()
    [path] = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert has_to_compile()
    assert not has_to_compile()


def test_a_folder_that_cannot_be_made_only_costs_a_compilation(folder):
    folder.parent.write_text("A file in the way stops even an administrator.")
    assert has_to_compile()
    assert has_to_compile()


def test_a_failed_save_leaves_no_draft_behind(folder):
    has_to_compile()
    [path] = folder.iterdir()
    path.unlink()
    path.mkdir()
    assert has_to_compile()
    assert list(folder.iterdir()) == [path]


def test_an_edit_to_any_kernel_source_outdates_the_cache(tmp_path, monkeypatch):
    sources = shutil.copytree(Path(cache.__file__).parent, tmp_path / "sources")
    monkeypatch.setattr(cache, "__file__", str(sources / "cache.py"))
    monkeypatch.setattr(cache, "fingerprint", cache.fingerprint.__wrapped__)
    has_to_compile()
    assert not has_to_compile()
    with (sources / "scanning.py").open("a") as source:
        source.write("# edited\n")
    assert has_to_compile()


def test_another_numba_outdates_the_cache(monkeypatch):
    monkeypatch.setattr(cache.numba, "__version__", "0.0")
    assert cache.fingerprint.__wrapped__() != cache.fingerprint()


def test_a_caller_can_ask_to_be_told_instead_of_waiting_for_the_compiler():
    with pytest.raises(cache.NotCached, match="double"), cache.refusing_to_compile():
        has_to_compile()
    assert has_to_compile()
    with cache.refusing_to_compile():
        assert not has_to_compile()


def test_shipped_kernels_are_used_unless_damaged_or_of_another_version(folder, tmp_path, monkeypatch):
    has_to_compile()
    monkeypatch.setattr(cache, "SHIPPED", folder.parent.rename(tmp_path / "shipped"))
    assert not has_to_compile()
    assert not folder.exists()
    with monkeypatch.context() as patch:
        patch.setattr(cache, "fingerprint", lambda: "another version")
        assert has_to_compile()
    [path] = cache.SHIPPED.rglob("*.bin")
    path.write_bytes(b"damaged")
    assert has_to_compile()
    assert not has_to_compile()


def test_an_unwritable_cache_gives_way_to_a_temporary_one(folder):
    folder.parent.write_text("A file is in the way.")
    cache.ensure_writable_cache()
    assert has_to_compile()
    assert not has_to_compile()


def test_kernels_are_filed_by_processor_but_not_by_the_release_of_macos():
    def name(*target):
        return cache.KernelCache("k")._file_name((), SimpleNamespace(magic_tuple=lambda: target))

    assert name("arm64-apple-darwin24.6.0", "generic") == name("arm64-apple-darwin25.1.0", "generic")
    assert name("arm64-apple-darwin24.6.0", "generic") != name("arm64-apple-darwin24.6.0", "apple-m4")
