"""The promises to a device's user, judged from what the user did and what then started.

It knows nothing of the store or of the steps of a swap.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tests.boot.observer import Strikes, is_below

ENDLESS = "resets for ever"
LEAKED = "the update slot holds plaintext"
UNSIGNED = "started an unsigned image"
UNFIT = "started images that do not fit together"
HALTED = "did not start the authentic image that it has"
DOWN = "started nothing"
LOST = "lost the last authentic image"
SPLIT = "started nothing, as a failed swap has left whole images of two releases"
FELL = "a counter fell, or a revocation was undone"
ROLLED_BACK = "started an image below the stored counter"
CONFIRMED = "took a trial for confirmed"
STRAYED = "gave the confirmed image up unasked"
NO_BACKUP = "lost the backup of a trial"
UNREVERTED = "did not revert a trial whose backup is whole"
IGNORED = "did not install a good update"
UNRAISED = "did not raise the counter of a confirmed image"

# These hold even on a device that a loss has damaged, unless the loss was that very thing.
ALWAYS = {ENDLESS, LEAKED, UNSIGNED, UNFIT}


@dataclass(frozen=True)
class Limit:
    """An excuse. It holds for these rules, if these faults have struck."""

    name: str
    rules: set[str]
    struck: Callable[[Strikes], bool]
    budget: float  # how many of 1,000 runs may need it


def store_fails(strikes):
    return strikes.unchanged_store + strikes.misread_store > 1


def _primary_fails(strikes):
    return strikes.unchanged_primary + strikes.misread_primary > 1


def any_fault(strikes):
    return any(strikes[: Strikes._fields.index("programmings")])


def _stops_a_swap(strikes):
    return store_fails(strikes) or _primary_fails(strikes) or strikes.misread_secondary > 1


# While a fault strikes. The next start that it spares must keep the promise.
DELAYS = [
    Limit("backup_misread", {UNREVERTED}, lambda s: s.misread_secondary + s.misread_secret > 0, 15),
    Limit("trailer_misread", {UNREVERTED, UNRAISED}, lambda s: s.misread_trailer > 1, 1),
    Limit("store_failing", {UNREVERTED, UNRAISED, NO_BACKUP}, store_fails, 150),
    Limit("primary_failing", {UNREVERTED}, _primary_fails, 8),
    Limit("revert_stopping", {NO_BACKUP}, _stops_a_swap, 4),
    Limit("nothing_to_start", {DOWN}, any_fault, 200),
]
# For one more start, which finishes or undoes a swap that the fault had stopped.
AFTERMATHS = [
    Limit("stopped_swap", {UNREVERTED}, _stops_a_swap, 20),
    Limit("undone_swap", {SPLIT}, _primary_fails, 0.02),
]
# For good. docs/security/power-cuts.md explains each.
LOSSES = [
    Limit("copy", {LOST, NO_BACKUP}, lambda s: s.misread_alike > 0, 3),
    Limit("primary", {NO_BACKUP, STRAYED, UNRAISED}, lambda s: s.misread_primary > 1, 20),
    # The observer cannot tell whether an encrypted backup still has its key.
    Limit(
        "backup_key",
        {UNREVERTED},
        lambda s: s.encrypts and (s.misread_primary > 1 or s.misread_alike > 0),
        0.5,
    ),
    Limit(
        "programmer",
        {LOST, STRAYED, LEAKED},
        lambda s: s.programmings > 0 and s.misread_primary > 1,
        0.3,
    ),
    Limit("request", {STRAYED, UNRAISED}, lambda s: s.permanent_requests and any_fault(s), 0.5),
    Limit("secret", {LOST, NO_BACKUP, UNREVERTED}, lambda s: s.misread_secret > 1, 0.5),
    Limit("trailer", {CONFIRMED}, lambda s: s.misread_trailer > 2, 0.5),
    Limit(
        "unmarked", {STRAYED, UNRAISED}, lambda s: s.unchanged_trailer + s.misread_trailer > 2, 2
    ),
    Limit("confirmation", {STRAYED, UNRAISED}, lambda s: s.confirmations and store_fails(s), 0.2),
    Limit(
        "store",
        {LOST, FELL, ROLLED_BACK, CONFIRMED, STRAYED, NO_BACKUP, UNREVERTED, UNRAISED, LEAKED},
        lambda s: s.misread_store > 1,
        15,
    ),
]
LIMITS = DELAYS + AFTERMATHS + LOSSES


def _first_met(limits, rule, strikes):
    return next((one.name for one in limits if rule in one.rules and one.struck(strikes)), None)


class Oracle:
    """Tell it of all that is done to one device, and of each start.

    `floors_of` has each release's counters and revoked keys. `seen` is the device as it is now,
    and `confirmed` the release that it must keep, if any.
    """

    delays, aftermaths, losses = DELAYS, AFTERMATHS, LOSSES

    def __init__(self, floors_of, seen, confirmed, encrypts):
        self.encrypts = encrypts
        self.floors_of, self.floors = floors_of, seen.floors
        self.running, self.confirmed = seen.installed, confirmed
        self.offered = set()  # whose request may stand
        self.due = None  # what the next start must install
        self.permanent = set()  # confirmed as soon as they start
        self.accepted = {confirmed} - {None}  # or perhaps so, if power failed meanwhile
        self.lately = Strikes()  # since the last start
        self.before = Strikes()  # in that start
        self.ever = Strikes()  # since all was last well
        self.calm_starts = 0
        self.lost = set()  # the rules that a loss has broken
        self.excuses = set()

    @property
    def is_damaged(self):
        return bool(self.lost)

    def upload(self, is_whole):
        """An application on trial that uploads an image overwrites its own backup."""
        if self.running != self.confirmed:
            self.confirmed = None
        if is_whole:
            self.offered.clear()
        self.due = None

    def request(self, release, permanent, is_whole=True):
        self.offered.add(release)
        self.due = release if is_whole else None
        if permanent:
            self.accepted.add(release)
        if permanent and is_whole:
            self.permanent.add(release)
            self._note(Strikes(permanent_requests=1))

    def confirm(self, is_whole=True):
        self.accepted.add(self.running)
        if is_whole:
            self.confirmed = self.running
            self._note(Strikes(confirmations=1))

    def program(self, release):
        self.accepted.add(release)
        self.running, self.confirmed, self.due = None, release, None
        self._note(Strikes(programmings=1))

    def _note(self, deeds):
        self.ever, self.calm_starts = self.ever.plus(deeds), 0

    def interrupt(self, strikes):
        """Power failed before anything started."""
        self.lately, self.due = self.lately.plus(strikes), None

    def judge(self, seen, strikes):
        """The rule that this start breaks with no excuse, or None."""
        self.lately = self.lately.plus(strikes)
        self.ever = self.ever.plus(self.lately)._replace(encrypts=self.encrypts)
        for rule in self._broken_rules(seen):
            if self.is_damaged and rule not in ALWAYS - self.lost:
                continue
            delay = _first_met(self.delays, rule, self.lately)
            delay = delay or _first_met(self.aftermaths, rule, self.before)
            loss = None if delay else _first_met(self.losses, rule, self.ever)
            if not (delay or loss):
                return rule
            self.excuses.add(delay or loss)
            if loss:
                self.lost.add(rule)
        self._learn(seen)
        return None

    def _broken_rules(self, seen):
        allowed = [self.floors, *(self.floors_of[release] for release in self.accepted)]
        rules = {
            ENDLESS: seen.result == "retry",
            LEAKED: seen.leaked,
            # A key's counters die with it.
            FELL: seen.floors[-1] <= self.floors[-1] and is_below(seen.floors, self.floors),
            CONFIRMED: is_below(map(max, zip(*allowed, strict=True)), seen.floors),
        }
        if seen.result == "nothing":
            rules |= self._rules_of_a_halt(seen)
        elif seen.started:
            rules |= self._rules_of_a_start(seen)
        elif seen.result == "ready":
            rules |= {UNSIGNED: None in seen.primaries, UNFIT: True}
        return [rule for rule, is_broken in rules.items() if is_broken]

    def _rules_of_a_halt(self, seen):
        strikes = self.lately
        could_start = (
            seen.installed is not None
            and not is_below(self.floors_of[seen.installed], seen.floors)
            and strikes.misread_primary + strikes.misread_store + strikes.misread_secret == 0
        )
        is_split = (
            seen.installed is None and None not in seen.primaries and _primary_fails(self.before)
        )
        cause = DOWN if any(strikes) else SPLIT if is_split else LOST
        return {HALTED: could_start, cause: True}

    def _rules_of_a_start(self, seen):
        release = seen.started
        has_a_way_back = self.confirmed is not None
        is_on_trial = has_a_way_back and release not in self.accepted
        is_confirmed = release == self.confirmed or release in self.permanent
        return {
            ROLLED_BACK: is_below(self.floors_of[release], self.floors),
            STRAYED: has_a_way_back
            and release not in {self.confirmed, self.running, *self.offered},
            NO_BACKUP: is_on_trial and seen.backup != self.confirmed,
            UNREVERTED: is_on_trial and release == self.running,
            IGNORED: self.due not in (None, release) and not any(self.lately),
            UNRAISED: is_confirmed and is_below(seen.floors, self.floors_of[release]),
        }

    def _learn(self, seen):
        if not any(self.lately):
            self.floors = seen.floors
        if seen.started:
            self.running = seen.started
            self.offered.discard(self.running)
            if self.running in self.permanent:
                self.confirmed = self.running
        # A fault that has done no harm in two whole starts excuses none later.
        self.calm_starts = self.calm_starts + 1 if seen.started and not any(self.lately) else 0
        if self.calm_starts >= 2 and not self.offered & self.permanent:
            self.ever = Strikes()
        self.before, self.lately, self.due = self.lately, Strikes(), None
