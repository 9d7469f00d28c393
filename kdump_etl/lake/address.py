"""What a user writes to name a lake: a folder, or `s3://bucket/prefix`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from kdump_etl.errors import KdumpError

# `Path` and Prefect turn the two slashes into one.
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):/+(.*)", re.DOTALL)


@dataclass(frozen=True)
class BucketAddress:
    bucket: str
    prefix: str

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}".rstrip("/")


def lake_address(lake: str | os.PathLike[str]) -> Path | BucketAddress:
    """A wrong URL can hold a secret, so no refusal repeats it."""
    url = _URL.fullmatch(os.fspath(lake).strip())
    if not url:
        return Path(lake)
    scheme, (bucket, _, prefix) = url[1].lower(), url[2].partition("/")
    if scheme != "s3":
        raise KdumpError(
            f"a lake is a folder or s3://bucket/prefix, not {scheme}://...; "
            "for OBS, OSS or MinIO, write s3:// and set AWS_ENDPOINT_URL"
        )
    if not re.fullmatch(r"\w[\w.-]*", bucket, re.ASCII) or "?" in prefix:
        raise KdumpError(
            "write the lake as s3://bucket/prefix; the server goes in AWS_ENDPOINT_URL, "
            "and the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    parts = [part for part in prefix.split("/") if part]
    if {".", ".."} & set(parts) or not prefix.isprintable():
        raise KdumpError("the prefix of s3://bucket/prefix cannot hold '.', '..' or control characters")
    return BucketAddress(bucket, "/".join(parts))


def absolute(lake: str | os.PathLike[str]) -> str:
    """A name that means the same lake from any working folder."""
    address = lake_address(lake)
    return str(address.absolute() if isinstance(address, Path) else address)
