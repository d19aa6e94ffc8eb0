import sys

import pytest

from sqlverdict.engines import connect
from sqlverdict.errors import InputError, MissingExtraError


@pytest.fixture(autouse=True)
def _no_client_is_made(monkeypatch):
    for client in ("snowflake.connector.connect", "google.cloud.bigquery.Client"):
        monkeypatch.setattr(client, lambda **_: pytest.fail("the URL was accepted"))
    monkeypatch.delenv("BIGQUERY_EMULATOR_HOST", raising=False)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("snowflake://", "not of the form"),
        ("snowflake://ann:hunter2@acme/a/b/c", "not of the form"),
        ("snowflake://ann:hunter2@acme/db?warehous=w", "Did you mean warehouse="),
        ("snowflake://ann:hunter2?x@acme/db", "password as %3F"),
        ("snowflake://ann:hunter2?x=1@acme/db", "password as %3F"),
        ("snowflake://ann@acme/db?token=a&hunter2", "option 2 is unknown"),
        ("snowflake://ann:hunter2@acme/db?max_probes=-1", "max_probes must be a whole number"),
        ("snowflake://ann@acme/db?private_key_file=absent.p8", "no such private key file"),
        ("bigquery://", "not of the form"),
        ("bigquery://ann:hunter2@project/dataset", "not of the form"),
        ("bigquery://project/dataset/table", "not of the form"),
        ("bigquery://project/dataset?max_bytes_billed=1GB", "max_bytes_billed must be a whole number"),
        ("bigquery://project/dataset?max_bytes_billed=0", "max_bytes_billed must be a whole number of 1"),
        ("bigquery://project/dataset?credentials_path=absent.json", "cannot read the key file"),
        ("bigquery://project/dataset?credentials_base64=hunter2", "option 1 is unknown"),
    ],
)
def test_a_bad_url_is_explained_without_its_secret(url, message):
    with pytest.raises(InputError, match=message) as caught:
        connect(url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("text", ["hunter2", "[]", '{"private_key": "hunter2"}'])
def test_a_bad_key_file_is_not_quoted(tmp_path, text):
    (path := tmp_path / "key.json").write_text(text)
    with pytest.raises(InputError, match="not a service account's JSON key") as caught:
        connect(f"bigquery://project/dataset?credentials_path={path}")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("extra", "module"), [("snowflake", "snowflake.connector"), ("bigquery", "google.cloud.bigquery")]
)
def test_a_missing_client_names_its_extra(monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=rf"sqlverdict\[{extra}\]"):
        connect(f"{extra}://a/b")
