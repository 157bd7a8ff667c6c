"""Problems in PDDL, as plain STRIPS that any planner takes.

The domain is the usual one, with `(move disc below onto)`. Where the rules need them, the action
goes on with the two pegs, and then with their heights before and after.
"""

from itertools import pairwise, product

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.hanoi.puzzles.puzzle import Problem
from pipeline.hanoi.puzzles.rules import Rules
from pipeline.hanoi.puzzles.states import Stacks

# Parameters, predicates, preconditions, and effects.
_DISCS = (
    "?disc - disc ?below ?onto - support",
    "(on ?disc - disc ?below - support) (clear ?top - support) (fits ?disc - disc ?onto - support)",
    "(on ?disc ?below) (clear ?disc) (clear ?onto) (fits ?disc ?onto)",
    "(on ?disc ?onto) (clear ?below) (not (on ?disc ?below)) (not (clear ?onto))",
)
_PEGS = (
    "?from ?to - peg",
    "(at ?thing - support ?peg - peg) (may-go ?disc - disc ?from ?to - peg)",
    "(at ?disc ?from) (at ?onto ?to) (may-go ?disc ?from ?to)",
    "(at ?disc ?to) (not (at ?disc ?from))",
)
_HEIGHTS = (
    "?from-old ?from-new ?to-old ?to-new - height",
    "(holds ?peg - peg ?discs - height) (grows ?peg - peg ?old ?new - height)",
    "(holds ?from ?from-old) (grows ?from ?from-new ?from-old) (holds ?to ?to-old) "
    "(grows ?to ?to-old ?to-new)",
    "(holds ?from ?from-new) (holds ?to ?to-new) (not (holds ?from ?from-old)) "
    "(not (holds ?to ?to-old))",
)


def domain(rules: Rules) -> str:
    """Refuses a rule that looks further than the top discs and the heights of two pegs."""
    beyond = {
        f"stacking: {rules.stacking}": rules.stacking not in ("smaller", "any"),
        "forbidden": rules.forbidden,
        "flip": rules.flip,
        "copies": rules.copies > 1,
        "legal": rules.legal,
    }
    if key := next((key for key, is_used in beyond.items() if is_used), None):
        message = f"{option('pddl')} cannot express the rule `{key}` of {rules.name}; leave it out"
        raise PipelineError(message).because("unsupported")
    parts = [_DISCS, *[_PEGS] * _needs_pegs(rules), *[_HEIGHTS] * bool(rules.capacity)]
    parameters, predicates, needs, effects = map("\n      ".join, zip(*parts, strict=True))
    return (
        f"(define (domain hanoi-{rules.name})\n  (:requirements :strips :typing)\n"
        f"  (:types disc peg - support support height - object)\n  (:predicates {predicates})\n"
        f"  (:action move\n    :parameters ({parameters})\n"
        f"    :precondition (and {needs})\n    :effect (and {effects})))\n"
    )


def problem(given: Problem, name: str) -> str:
    rules, n = given.puzzle.rules, given.puzzle.n
    discs, pegs = range(1, n + 1), range(1, rules.pegs + 1)
    objects = [*(f"d{disc}" for disc in discs), "- disc", *(f"peg{peg}" for peg in pegs), "- peg"]
    facts = _on(given.start) + [f"(fits d{disc} peg{peg})" for disc, peg in product(discs, pegs)]
    for disc, other in product(discs, discs):
        if disc != other and not rules.why_not_on((other,), disc, 1):
            facts.append(f"(fits d{disc} d{other})")
    for peg, pile in enumerate(_piles(given.start), 1):
        facts.append(f"(clear {pile[-1]})")
        if _needs_pegs(rules):
            facts += [f"(at {thing} peg{peg})" for thing in pile]
        if rules.capacity:
            facts.append(f"(holds peg{peg} h{len(pile) - 1})")
            facts += [f"(grows peg{peg} h{k} h{k + 1})" for k in range(rules.room(peg, n))]
    for disc in discs if _needs_pegs(rules) else ():
        facts += [f"(may-go d{disc} peg{a} peg{b})" for a, b in sorted(rules.moves_of(disc).moves)]
    if rules.capacity:
        objects += [*(f"h{height}" for height in range(n + 1)), "- height"]
    start = "\n    ".join(facts)
    return (
        f"(define (problem hanoi-{name})\n  (:domain hanoi-{rules.name})\n"
        f"  (:objects {' '.join(objects)})\n  (:init\n    {start})\n"
        f"  (:goal (and {' '.join(_on(given.goals[0]))})))\n"
    )


def _needs_pegs(rules: Rules) -> bool:
    return bool(rules.capacity or rules.by_disc or rules.moves.name != "classic")


def _piles(stacks: Stacks) -> list[list[str]]:
    return [[f"peg{peg}", *(f"d{disc}" for disc in stack)] for peg, stack in enumerate(stacks, 1)]


def _on(stacks: Stacks) -> list[str]:
    return [f"(on {upper} {lower})" for pile in _piles(stacks) for lower, upper in pairwise(pile)]
