"""What a server does when nothing is set."""

from urllib.parse import urlsplit

import pytest
from storages.backends.s3 import S3Storage

from dtsite import s3
from trees.storage import memory_cache, memory_shares
from trees.storage.memory_shares import LARGE_PAGES, QUICK_WORKER, WEB, WORKER

GIB = 1 << 30


@pytest.mark.parametrize("memory", [4 * GIB, 8 * GIB, 256 * GIB])
@pytest.mark.parametrize("workers", [[], [WORKER], [WORKER, QUICK_WORKER], [WORKER] * 6 + [QUICK_WORKER]])
def test_the_processes_limits_add_up_to_less_than_the_machine(monkeypatch, memory, workers):
    monkeypatch.setattr(memory_shares, "total", lambda: memory)
    limits = [memory_shares.limit_of(weight, workers) for weight in (WEB, LARGE_PAGES, *workers)]
    assert 0.85 * memory < sum(limits) <= 0.9 * memory
    assert all(memory_cache.cache_limit(limit) < limit / 2 for limit in limits)


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": 123_000_000}),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 123_000_000}),
        ("4:memory:/docker/1f\n0::/", {"memory/memory.limit_in_bytes": 123_000_000}),
        (
            "4:cpu,memory:/a",
            {"memory/a/memory.limit_in_bytes": 123_000_000},
        ),
    ],
)
def test_a_containers_limit_counts_as_the_machines_memory(tmp_path, groups, files):
    written = {f"sys/fs/cgroup/{name}": limit for name, limit in files.items()}
    for name, text in (written | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert memory_shares.total(tmp_path) == 123_000_000


@pytest.mark.parametrize(
    ("endpoint", "asked", "place"),
    [
        ("https://oss-cn-hangzhou.aliyuncs.com", "", "bank.oss-cn-hangzhou.aliyuncs.com/f"),
        ("https://cos.ap-beijing.myqcloud.com", "", "bank.cos.ap-beijing.myqcloud.com/f"),
        ("https://s3.example.com", "", "s3.example.com/bank/f"),
        ("https://s3.example.com", "virtual", "bank.s3.example.com/f"),
        ("https://oss-cn-hangzhou.aliyuncs.com", "path", "oss-cn-hangzhou.aliyuncs.com/bank/f"),
    ],
)
def test_a_bucket_is_addressed_as_its_service_wants(endpoint, asked, place):
    """Making an address sends nothing."""
    options = {"endpoint_url": endpoint, "addressing_style": s3.addressing(endpoint, asked)}
    url = urlsplit(S3Storage(bucket_name="bank", access_key="a", secret_key="b", **options).url("f"))
    assert url.netloc + url.path == place
