"""Each kind of channel moves the right tiles, for groups of every shape, on either NoC and in a plain kernel too."""

import random
from itertools import pairwise

import pytest
import sluice
import torch
from harness import Form, offset_noise

TILES = Form(layout="tile")
ROUNDS, WIDTH = 3, 64


def block(left, top, width, height):
    return [(x, y) for y in range(top, top + height) for x in range(left, left + width)]


# A group is its hub and its members. Some of the rows cross the gap in the NoC's coordinates.
SHAPES = {
    "row": [((0, 0), block(0, 0, 3, 1))],
    "long_row_from_its_middle": [((4, 1), block(0, 1, 8, 1))],
    "columns_from_their_ends": [((0, 0), block(0, 0, 1, 7)), ((1, 6), block(1, 0, 1, 7))],
    "rectangle_from_inside": [((4, 2), block(3, 1, 3, 3))],
    "rectangle_from_outside": [((0, 0), block(3, 1, 2, 2))],
    "around_a_hub_that_is_no_member": [((1, 1), [core for core in block(0, 0, 3, 3) if core != (1, 1)])],
    "ragged_grid": [((0, 0), block(0, 0, 4, 2) + block(0, 2, 1, 1))],
    "scattered": [((5, 5), [(7, 3), (5, 5), (0, 0), (2, 0)])],
    "one_core": [((2, 1), [(2, 1)])],
    "one_other_core": [((2, 1), [(0, 3)])],
}
LINKS = {
    "ring": [(0, 0), (1, 0), (1, 1), (0, 0)],
    "chain": [(7, 0), (0, 3), (4, 4), (4, 5)],
    "ring_of_two": [(0, 0), (5, 1), (0, 0)],
    "ring_of_one": [(3, 3), (3, 3)],
}
WAYS = {
    "reader": {},
    "writer": {"in_writer": True},
    "plain_reader": {"plain": True},
    "plain_writer": {"plain": True, "in_writer": True},
}


def cases(shapes, small, ways=WAYS):
    for name in shapes:
        for way, options in ways.items():
            marks = [pytest.mark.small] if (name, way) in small else []
            yield pytest.param(name, options, id=f"{name}-{way}", marks=marks)


def check(stack, kind, groups, slots=1, **options):
    """One core more runs the kernels and lies in no group."""
    cores = [*dict.fromkeys(core for hub, members in groups for core in (hub, *members)), (6, 6)]
    numbered = [(cores.index(hub), [cores.index(core) for core in members]) for hub, members in groups]
    sent = offset_noise(len(cores), ROUNDS, 32, WIDTH).bfloat16().float()
    expected = torch.zeros(len(cores), ROUNDS, 32, WIDTH * slots)
    for hub, members in numbered:
        if kind == "gather":
            expected[hub, ..., : WIDTH * len(members)] = torch.cat(list(sent[members]), -1)
        else:
            expected[members] = sent[hub]
    places = [number for core in cores for number in core]
    flat = [number for hub, members in numbered for number in (hub, len(members), *members)]
    result = stack.run("pass_tiles", sent, kind, places, flat, slots, form=TILES, **options)
    assert torch.equal(result.values, expected)


@pytest.mark.parametrize(
    ("shape", "options"), list(cases(SHAPES, {("row", "writer"), ("one_other_core", "plain_reader")}))
)
def test_a_multicast_reaches_its_receivers(stack, shape, options):
    check(stack, "multicast", SHAPES[shape], **options)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("in_writer", [False, True])
def test_a_sender_makes_the_pages_in_place(stack, shape, in_writer):
    check(stack, "multicast", SHAPES[shape], in_place=True, in_writer=in_writer)


@pytest.mark.parametrize(("shape", "options"), list(cases(SHAPES, {("row", "reader")})))
def test_a_gather_fills_its_slots_in_order_and_the_rest_with_zeros(stack, shape, options):
    check(stack, "gather", SHAPES[shape], slots=4 if shape == "row" else 9, **options)


@pytest.mark.parametrize(("shape", "options"), list(cases(LINKS, {("ring_of_two", "writer")})))
def test_links_make_chains_and_rings(stack, shape, options):
    path = LINKS[shape]
    check(stack, "link", [(core, [after]) for core, after in pairwise(path)], **options)


def random_groups(generator, kind):
    cores, groups = generator.sample(block(0, 0, 6, 6), generator.randint(1, 24)), []
    while cores:
        size = generator.randint(1, min(len(cores), 9))
        some, cores = cores[:size], cores[size:]
        closed = size == 1 or generator.random() < 0.5
        if kind == "link":
            groups += [(some[i - 1], [some[i]]) for i in range(0 if closed else 1, size)]
        else:
            groups.append((some[0], generator.sample(some, size) if closed else some[1:]))
    return groups


@pytest.mark.stacks("emulator")
@pytest.mark.parametrize("kind", ["multicast", "link", "gather"])
def test_random_groups_get_the_right_tiles_or_are_refused_for_a_cause(stack, kind, pytestconfig):
    """Only a core that has others in its group can be a round ahead of them."""
    for seed in range(300 if pytestconfig.option.full else 15):
        generator = random.Random(seed)
        groups, slots = random_groups(generator, kind), 9 if kind == "gather" else 1
        check(stack, kind, groups, slots, in_writer=generator.random() < 0.5)
        if groups[0][1] != [groups[0][0]]:
            with pytest.raises(sluice.CompileError, match="imbalance"):
                check(stack, kind, groups, slots, extra_rounds=1)


@pytest.mark.small
def test_a_launch_that_would_hang_is_refused_before_it_starts(stack):
    with pytest.raises(sluice.CompileError, match=r"\[imbalance\]: .* writer on core \(0,0\) makes more rounds on"):
        check(stack, "multicast", SHAPES["row"], in_writer=True, extra_rounds=1)
