"""Whether an S3 service wants the bucket in the host name or in the path."""

from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

# Alibaba OSS, Tencent COS, Huawei OBS and Volcengine TOS refuse a bucket in the path.
_BY_HOST_NAME = (".aliyuncs.com", ".myqcloud.com", ".myhuaweicloud.com", ".volces.com", ".ivolces.com")


def addressing(endpoint: str, asked: str) -> str | None:
    """None leaves it to the client, which uses the path at any endpoint but Amazon's."""
    if asked not in ("", "path", "virtual"):
        raise ImproperlyConfigured("RULEWOOD_S3_ADDRESSING must be path or virtual.")
    return asked or ("virtual" if (urlsplit(endpoint).hostname or "").endswith(_BY_HOST_NAME) else None)
