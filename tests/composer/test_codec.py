from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.composer.codec import cyrb53, decode, encode, model_hash
from inglenook.composer.snapshot import AUTO, ContextEffort, Effort, Snapshot
from inglenook.gateway.models.catalogue import ALIASES

snapshots = st.builds(
    Snapshot,
    st.text(),
    st.sampled_from(Effort),
    st.sampled_from(ContextEffort),
    st.booleans(),
    st.booleans(),
    st.booleans(),
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", 3338908027751811),
        ("a", 7929297801672961),
        ("revenge", 4051478007546757),
        ("chat:thread:42", 8615480633194915),
        ("café:thread:🙂", 2521109806177989),
        ("gemma4:e4b", 5548893844085887),
    ],
)
def test_the_hash_matches_its_vectors(text, expected):
    assert cyrb53(text) == expected


def test_each_field_has_its_own_bits():
    snapshot = Snapshot("gemma4:e4b", Effort.HIGH, ContextEffort.LIGHT, True, False, True)
    assert encode(snapshot) == 0b0001_100_01_1_0_1_0 << 24 | 7937151


@given(snapshots)
def test_a_snapshot_survives_the_round_trip_and_a_float(snapshot):
    decoded = decode(int(float(encode(snapshot))))
    assert replace(decoded.settings, model=snapshot.model) == snapshot
    assert decoded.model_hash == model_hash(snapshot.model)


@given(st.text())
def test_a_key_is_exact_in_a_float(text):
    assert 0 <= cyrb53(text) < 2**53


@given(st.integers(0, 2**53))
def test_only_version_one_is_read(value):
    assert decode(value) is None or value >> 33 == 1


def test_no_two_catalogue_models_share_a_hash():
    assert (
        len({model_hash(AUTO), *(model_hash(tag) for tag in ALIASES.values())}) == len(ALIASES) + 1
    )
