"""A kernel's run-time arguments, and how a launch fills in those that change from call to call."""

from typing import Any

import ttnn

# An open word is the sum of an offset and one of the launch's words.
_Open = tuple[int, int]


class Arguments:
    """An op's kernel gets the open words that are alike on all cores as tt-metal's common arguments.

    A launch then costs the same on any number of cores. Any other open word makes it write each core's list again.
    """

    def __init__(self, kernel: dict[str, Any], tensors: int) -> None:
        self._cores = [ttnn.CoreCoord(*core) for core, _ in kernel["args"]]
        self._values = [[value for value, _, _ in words] for _, words in kernel["args"]]
        opened = [
            {
                place: (0, tensors + number) if tensor is None else (value, tensor)
                for place, (value, tensor, number) in enumerate(words)
                if tensor is not None or number is not None
            }
            for _, words in kernel["args"]
        ]
        common: dict[int, _Open] = {}
        if opened and "SLUICE_KERNEL(" in kernel["source"]:
            common = {place: word for place, word in opened[0].items() if all(o.get(place) == word for o in opened)}
        self._common = list(common.values())
        self._own = [[(place, word) for place, word in each.items() if place not in common] for each in opened]
        self._has_own = any(self._own)
        choices = "".join(f"word == {word} ? {place} : " for place, word in enumerate(common))
        self.preamble = f"#define SLUICE_DETAIL_COMMON_PLACE(word) ({choices}-1)\n" if common else ""
        self.outline = [(core, len(words)) for core, words in kernel["args"]]

    def start(self, descriptor: Any) -> None:
        descriptor.runtime_args = list(zip(self._cores, self._values, strict=True))

    def bind(self, descriptor: Any, words: list[int]) -> None:
        if self._common:
            descriptor.common_runtime_args = [(offset + words[index]) & 0xFFFFFFFF for offset, index in self._common]
        if self._has_own:
            for values, own in zip(self._values, self._own, strict=True):
                for place, (offset, index) in own:
                    values[place] = (offset + words[index]) & 0xFFFFFFFF
            self.start(descriptor)
