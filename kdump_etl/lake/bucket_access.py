"""The `AWS_*` variables: where the server is, and who we are. Nothing here calls out."""

import configparser
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from kdump_etl.lake.store import StoreError

#: With all the variables of one of these, the user has told the client where to get credentials.
_OTHER_SOURCES = (
    ("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
)
_KEYS = ("access_key_id", "secret_access_key", "session_token")


def _variable(*names: str) -> str:
    """The first that has a value. CI sets an unknown secret to nothing, and a pasted one often ends in a newline."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def _is_on(name: str) -> bool:
    return _variable(name).lower() in ("1", "true", "yes", "on", "y")


def region() -> str:
    name = _variable("AWS_REGION", "AWS_DEFAULT_REGION") or "us-east-1"
    if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
        raise StoreError("AWS_REGION must be a region's id, such as cn-north-4")
    return name


def is_virtual_hosted() -> bool:
    return _is_on("AWS_VIRTUAL_HOSTED_STYLE_REQUEST")


def endpoint(bucket: str) -> str:
    """The server's address. Where the bucket is named in the host, the user may have written it there or not."""
    given = _variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT") or f"s3.{region()}.amazonaws.com"
    try:
        url = urlsplit(given if "://" in given else f"https://{given}")
        is_plain = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_plain = False
    if not is_plain or set(given) & set("@?# ") or not given.isascii():
        raise StoreError("AWS_ENDPOINT_URL must be a server's address with no keys in it, such as https://host:9000")
    host = url.netloc
    if is_virtual_hosted() and not host.startswith(f"{bucket}."):
        host = f"{bucket}.{host}"
    return f"{url.scheme}://{host}{url.path}".rstrip("/")


def credentials() -> dict[str, str]:
    """The client's settings for them. Given none, it would ask a cloud's metadata address, so that is refused here."""
    if _is_on("AWS_SKIP_SIGNATURE"):
        return {"skip_signature": "true"}
    keys = {key: _variable(f"AWS_{key.upper()}") for key in _KEYS}
    if not any(keys.values()):
        if any(all(map(_variable, source)) for source in _OTHER_SOURCES):
            return {}
        if _variable("AWS_EC2_METADATA_DISABLED").lower() == "false":
            return {}
        keys = _profile()
    if not (keys["access_key_id"] and keys["secret_access_key"]):
        raise StoreError("a lake in a bucket needs credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
    if not all(value.isascii() and value.isprintable() for value in keys.values()):
        raise StoreError(
            "the credentials for the bucket hold a character that is not allowed in a key; copy them again"
        )
    return {key: value for key, value in keys.items() if value}


def _profile() -> dict[str, str]:
    path = Path(_variable("AWS_SHARED_CREDENTIALS_FILE") or "~/.aws/credentials").expanduser()
    profiles = configparser.ConfigParser(interpolation=None)
    try:
        profiles.read(path, encoding="utf-8-sig")
    except (configparser.Error, ValueError):  # Its message would quote a line.
        raise StoreError(f"{path} is not a credentials file") from None
    profile = _variable("AWS_PROFILE") or "default"
    return {key: profiles.get(profile, f"aws_{key}", fallback="") for key in _KEYS}
