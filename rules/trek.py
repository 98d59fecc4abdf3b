"""The journey as a state machine: a state and an input in; a new state and facts out."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from overland.rules.checks import Check, Result
from overland.rules.errors import InputError
from overland.rules.hour import INSTANT, Hour, Outlook
from overland.rules.journey import (
    DAY,
    HOUR,
    REST,
    AnyFact,
    Camped,
    Journey,
    Policy,
    Realised,
    Stage,
    Walked,
)
from overland.rules.limits import MAX_JOURNEY_HOURS, MAX_JOURNEY_KM, MAX_WAYPOINTS
from overland.rules.party import Activity, Pace
from overland.rules.plane import Point, Route, bearing_to, length

if TYPE_CHECKING:
    from overland.rules.terrain import Stretch, TerrainMap


class Outcome(NamedTuple):
    journey: Journey
    facts: tuple[AnyFact, ...] = ()


def obstacle_name(name: str) -> str:
    return name or "impassable ground"


def survey_route(terrain: "TerrainMap", route: Route) -> list["Stretch"]:
    """The stretches of a route that a party can set out on. Any other route is refused."""
    if len(route) > MAX_WAYPOINTS:
        raise InputError(f"The route has {len(route):,} waypoints. The limit is {MAX_WAYPOINTS:,}.")
    if not length(route) * terrain.km_per_px <= MAX_JOURNEY_KM:
        raise InputError(f"The route is over the limit of {MAX_JOURNEY_KM:,} km. Check the scale.")
    stretches = terrain.survey(route)
    for stretch in stretches:
        if stretch.blocked:
            raise InputError(f"The route cannot cross {obstacle_name(stretch.name)}.")
    return stretches


@dataclass(frozen=True)
class Trek:
    """The map, the party and the table's habits as they are now. Each input is a method."""

    terrain: "TerrainMap"
    pace: Pace
    policy: Policy
    dice: Random

    def advance(self, journey: Journey) -> Outcome:
        """Take a `WALKING` journey on by an hour or a night, or to the question that stops it."""
        if journey.today >= self.policy.day_hours * 60 - INSTANT:
            if self.policy.ask_camp:
                return Outcome(replace(journey, stage=Stage.DUSK))
            return self.camp(journey)
        if self.policy.ask_each_hour:
            return Outcome(replace(journey, stage=Stage.APPROVAL))
        return self.begin_hour(journey)

    def begin_hour(self, journey: Journey) -> Outcome:
        """Start the next hour, with leave given and whatever the time of day."""
        if journey.hours >= MAX_JOURNEY_HOURS:
            return _halt(journey, f"The journey is at the limit of {MAX_JOURNEY_HOURS:,} hours.")
        outlook = self._outlook(journey)
        if not outlook.needs_check:
            return self._walk(journey, outlook, None)
        if self.policy.ask_checks:
            return Outcome(replace(journey, stage=Stage.CHECK))
        return self._settle(journey, outlook, self.roll())

    def roll(self) -> Check:
        """Roll the navigator's check for them."""
        dice, navigator = self.pace.dice, self.pace.navigator
        if dice is None or navigator is None:
            raise InputError("Nobody is navigating.")
        total = dice.roll(self.dice)
        return Check(self.pace.rules.check.result(total), navigator.name, dice, total)

    def settle(self, journey: Journey, check: Check) -> Outcome:
        """Answer the hour's check."""
        return self._settle(journey, self._outlook(journey), check)

    def roll_direction(self) -> float:
        return 45.0 * self.dice.randrange(8)

    def stray(self, journey: Journey, bearing: float) -> Outcome:
        """Settle the direction of a `LOST` journey."""
        outlook = self._outlook(journey)
        if not outlook.needs_check:  # the map or the party has changed since the roll
            return self._walk(journey, outlook, None)
        if self.policy.secret or journey.really_at:
            return self._walk_unawares(journey, outlook, journey.check, bearing)
        hour, route = outlook.stray(bearing)
        route = self._rejoin(hour.path[-1], route, retrace=hour.path[-2])
        return self._record(journey, hour, route, journey.check)

    def camp(self, journey: Journey) -> Outcome:
        """Rest until morning, or later if that is too soon for a full rest."""
        night = DAY - (journey.time - self.policy.morning * HOUR) % DAY
        morning = journey.time + max(night, REST)
        camped = Camped(journey.time, journey.day, morning - journey.time)
        woken = replace(journey, stage=Stage.WALKING, time=morning, day=journey.day + 1, today=0)
        return Outcome(woken, (camped,))

    def reveal(self, journey: Journey) -> Outcome:
        """Let a party that is lost without knowing find out where it is."""
        if journey.really_at is None:
            return Outcome(journey)
        off = math.dist(journey.at, journey.really_at) * self.terrain.km_per_px
        route = self._rejoin(journey.really_at, journey.route, retrace=journey.at)
        found = replace(journey, at=journey.really_at, really_at=None, route=route)
        return Outcome(found, (Realised(journey.time, journey.day, off),))

    def run(
        self, journey: Journey, results: Iterable[Result] = (), bearing: float | None = None
    ) -> Iterator[Outcome]:
        """Play a journey out with nobody to ask: `results` in order, then the dice."""
        trek, given = self._unattended, iter(results)
        while not journey.over and journey.stage is not Stage.HALTED:
            if journey.stage is Stage.CHECK:
                result, navigator = next(given, None), self.pace.navigator
                named = Check(result, navigator.name) if result and navigator else None
                outcome = trek.settle(journey, named or trek.roll())
            elif journey.stage is Stage.LOST:
                outcome = trek.stray(
                    journey, (journey.bearing or 0) if bearing is None else bearing
                )
            else:
                outcome = trek.advance(journey)
            journey = outcome.journey
            yield outcome

    @cached_property
    def _unattended(self) -> "Trek":
        """This trek, stopping only for what `run` answers."""
        policy = replace(
            self.policy, ask_each_hour=False, ask_checks=True, ask_direction=True, ask_camp=False
        )
        return Trek(self.terrain, self.pace, policy, self.dice)

    @cached_property
    def _outlook_along(self) -> Callable[[Route], Outlook]:
        """An hour is looked at again for each question, and repeated runs share many hours."""
        return lru_cache(maxsize=1024)(partial(Outlook, self.terrain, self.pace))

    def _outlook(self, journey: Journey) -> Outlook:
        return self._outlook_along((journey.at, *journey.route))

    def _settle(self, journey: Journey, outlook: Outlook, check: Check) -> Outcome:
        if not outlook.needs_check:
            return self._walk(journey, outlook, None)
        check = replace(check, private=check.private or self.policy.secret)
        if check.result is not Result.COMPLETE_FAILURE:
            return self._walk(journey, outlook, check)
        bearing = self.roll_direction()
        lost = replace(journey, stage=Stage.LOST, check=check, bearing=bearing)
        return Outcome(lost) if self.policy.ask_direction else self.stray(lost, bearing)

    def _walk(self, journey: Journey, outlook: Outlook, check: Check | None) -> Outcome:
        if journey.really_at:
            if check and check.result in (Result.PARTIAL_SUCCESS, Result.FAILURE):
                return self._walk_unawares(journey, outlook, check, None)
            return self._find_out(journey, outlook, check)
        hour, route = outlook.walk(check.result if check else Result.SUCCESS)
        if hour.minutes < INSTANT:
            outcome = Outcome(replace(journey, route=route, stage=Stage.ARRIVED))
        else:
            outcome = self._record(journey, hour, route, check)
        if hour.obstacle is not None:
            reason = f"The way is blocked by {obstacle_name(hour.obstacle)}."
            return outcome._replace(journey=_halt(outcome.journey, reason).journey)
        return outcome

    def _find_out(self, journey: Journey, outlook: Outlook, check: Check | None) -> Outcome:
        """A Success shows the mistake, and so does not finding the road that should be there."""
        if check is None and any(step.way is None for step in outlook.expected.steps):
            return self._walk_unawares(journey, outlook, None, None)  # nobody is navigating now
        found, realised = self.reveal(journey)
        if check is None:
            after, facts = self.begin_hour(found)
        else:
            after, facts = self.settle(found, check)
        return Outcome(after, realised + facts)

    def _walk_unawares(
        self, journey: Journey, outlook: Outlook, check: Check | None, bearing: float | None
    ) -> Outcome:
        """An hour that the party takes to be on course. With no bearing, it holds that heading."""
        result = check.result if check else Result.SUCCESS
        believed, route = outlook.walk(result)
        if journey.really_at is None and bearing is not None:
            hour, _ = outlook.stray(bearing, believed.minutes)
        else:
            aim = believed.path[-1] if believed.km or not route else route[0]
            heading = bearing_to(journey.at, aim) if bearing is None else bearing
            start = journey.really_at or journey.at
            walk = outlook.cross_country(start, heading, result, believed.minutes)
            hour = replace(
                believed,
                steps=walk.steps,
                path=walk.path,
                km=walk.km,
                bearing=bearing,
                obstacle=walk.obstacle,
            )
        after, facts = self._record(journey, hour, route or journey.route[-1:], check, believed)
        if route and believed.obstacle is None:
            return Outcome(after, facts)
        found, realised = self.reveal(after)  # the destination is not where it should be
        return Outcome(found, facts + realised)

    def _record(
        self,
        journey: Journey,
        hour: Hour,
        route: Route,
        check: Check | None,
        believed: Hour | None = None,
    ) -> Outcome:
        doing = {activity: self.pace.party.doing(activity) for activity in Activity}
        duties = {
            a.value: tuple(m.name for m in members) for a, members in doing.items() if members
        }
        walked = Walked(journey.time, journey.day, journey.hours + 1, hour, check, believed, duties)
        after = Journey(
            at=walked.seen.path[-1],
            route=route,
            time=journey.time + round(hour.minutes * 60),
            stage=Stage.WALKING if route else Stage.ARRIVED,
            hours=walked.number,
            day=journey.day,
            today=journey.today + hour.minutes,
            really_at=hour.path[-1] if believed else None,
        )
        return Outcome(after, (walked,))

    def _rejoin(self, at: Point, route: Route, retrace: Point) -> Route:
        """The way on from off course: straight for the next waypoint, or round what is between."""
        if not route or not any(stretch.blocked for stretch in self.terrain.survey((at, route[0]))):
            return route
        from overland.rules.routing import way_round  # scipy loads slowly, and is seldom needed

        detour = way_round(self.terrain, self.pace, at, route[0])
        return (*detour[1:-1], *route) if detour else (retrace, *route)


def _halt(journey: Journey, reason: str) -> Outcome:
    return Outcome(replace(journey, stage=Stage.HALTED, reason=reason))
