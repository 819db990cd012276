from collections import Counter
from dataclasses import replace

import numpy as np

from solomic import Settings
from solomic.features.folds import Folds
from solomic.features.table import FeatureTable
from solomic.models.diffusion import graph_request
from support.rooms import on_arm, training_set


def test_one_pass_over_the_takes_fills_every_part_of_the_table():
    angles, reads = [20, 21, 22, 23, 20], Counter()
    data = training_set(angles, [on_arm(angle) for angle in angles], seconds=1)

    def load(rows, bins):
        reads.update(rows.tolist() * (bins > 1))  # A single bin only tells the number of channels.
        return data.load(rows, bins)

    table = FeatureTable.read(replace(data, load=load), graph=graph_request(data, Settings()))
    assert reads == dict.fromkeys(range(5), 1)
    assert len(table.positions.features) == 4 and len(table.positions.take_features) == 5
    assert {len(part.takes) for part in table.graph.values()} == {5} and "ripple" in table.graph


def test_a_stretch_of_takes_hides_all_of_its_sites_unless_too_few_would_be_left():
    stretches, site_of = np.array([0, 0, 1, 1, 1, 1]), np.array([0, 1, 1, 2, 3, 4])
    folds = Folds.leave_group_out(stretches, np.array([0, 4])).by_site(site_of, least_left=2)
    assert folds.asked.tolist() == [0, 3]
    assert [folds.held_out(0), folds.held_out(1)] == [(0, 1), (3,)]


def test_merged_folds_take_turns_and_still_hide_each_querys_own_group():
    folds = Folds.leave_group_out(np.array([0, 0, 1, 2, 3]), np.arange(5))
    merged = folds.merged(2)
    assert (folds.distinct, merged.distinct) == (4, 2)
    assert [merged.held_out(0), merged.held_out(2)] == [(0, 1, 3), (2, 4)]
