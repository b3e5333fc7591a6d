"""A replacement that may not have arrived must cost neither a trial's revert nor a pair's start."""

import itertools
from dataclasses import replace

import pytest

from tests.boot.campaign import SMALL_SWAPPING
from tests.boot.flash_faults import Fault
from tests.boot.observer import START
from tests.support.boot.geometry import Area
from tests.support.boot.simulator import Failure

# With sectors this large, both places in an update slot can hold a whole image.
ONE_SECTOR = replace(SMALL_SWAPPING[1], sector=4096)


def first_sector(geometry, image=0):
    return Area(geometry.primary(image).start, geometry.sector)


@pytest.mark.parametrize("geometry", SMALL_SWAPPING[:2] + SMALL_SWAPPING[3:4], ids=str)
def test_a_trial_that_outlives_its_replacement_is_still_reverted(observe, geometry):
    observer = observe(geometry)
    (trial,) = observer.starts(1, *observer.releases.offer("v3"))
    misread = Fault(Failure.READ, first_sector(geometry), count=2)
    stuck = Fault(Failure.ERASE, Area(geometry.primary().start, geometry.slot - geometry.sector))
    trailer = observer.device.get(*geometry.trailer(geometry.primary()))
    (seen,) = observer.starts(1, *misread.commands, *stuck.commands)
    assert (seen.started, seen.floors) == ("v3", trial.floors)
    assert observer.device.get(*geometry.trailer(geometry.primary())) == trailer
    assert observer.settles_on("heal") == "v1"


@pytest.mark.parametrize(("images", "starts"), list(itertools.product([1, 2], [1, 2, 3])))
def test_a_backup_is_brought_in_again_and_not_the_failed_trial(observe, images, starts):
    geometry = replace(ONE_SECTOR, images=images)
    observer = observe(geometry)
    observer.starts(1, *observer.releases.offer("v3"))
    observer.starts(starts, *Fault(Failure.READ, first_sector(geometry)).commands)
    assert observer.settles_on("heal") == "v1"


@pytest.mark.parametrize("geometry", SMALL_SWAPPING[:3], ids=str)
def test_one_misread_does_not_hide_a_programmers_image(observe, geometry):
    observer = observe(geometry)
    observer.device.send(*observer.releases.offer("v2"), "cut 24 0", START)
    for index, image in enumerate(observer.releases["v4"]):
        observer.device.provision(image, index)
    misread = Fault(Failure.READ, first_sector(geometry), count=1)
    assert observer.settles_on(*misread.commands) == "v4"


def test_images_that_do_not_fit_together_raise_no_counter(observe):
    observer = observe(SMALL_SWAPPING[2])
    floors = observer.look().floors
    observer.device.provision(observer.releases["v4"][1], 1)
    (seen,) = observer.starts(1)
    assert (seen.result, seen.floors) == ("nothing", floors)
