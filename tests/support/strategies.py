"""Hypothesis strategies that several test modules share."""

from hypothesis import strategies as st

from apps.offers.eligibility import ASSIGNED_AUDIENCE_ID, EVERYONE_AUDIENCE_ID

AUDIENCES = st.sampled_from([EVERYONE_AUDIENCE_ID, EVERYONE_AUDIENCE_ID, ASSIGNED_AUDIENCE_ID, 1, 2])
