"""What `sluice run` changes in its copies of tt-metal's headers: the places where they touch the hardware.

Each edit keeps the numbers of the lines. What it calls is in emulator/stock/kernel/prelude.h.
"""

import re
from collections.abc import Callable, Iterator

TESTED_TTNN = "0.81.1"

Edit = Callable[[str], str]


class Mismatch(Exception):
    """A header lacks what an edit looks for."""


FOR_OLD_GCC = re.compile(rb"GCC unroll|\.cb_id,")


def for_old_gcc(text: str) -> str:
    """Gets round two faults of g++ 12, in a file where `FOR_OLD_GCC` finds something.

    It refuses to unroll by a template's parameter, and here no loop needs unrolling. And it crashes at those of
    kernel_lib's aliases whose parameters are structs.
    """
    text = re.sub(r"^[ \t]*#pragma GCC unroll[ \t]*[A-Za-z_(].*", "", text, flags=re.MULTILINE)

    def with_deduced_types(alias: re.Match[str]) -> str:
        loose = re.sub(r"\b\w*putSpec (?=\w+[,>])", "auto ", alias[0])
        return re.sub(r"(\w+)(?=\.input_spec\b)", r"BroadcastInputSpec(\1)", loose)

    return re.sub(r"\ntemplate <[^;{]*>\nusing \w+ =[^;]*\.cb_id,[^;]*;", with_deduced_types, text)


def _replaced(what: str, pattern: str, replacement: Callable[[re.Match[str]], str]) -> Edit:
    def keeping_lines(found: re.Match[str]) -> str:
        text = replacement(found)
        return text + "\n" * (found[0].count("\n") - text.count("\n"))

    def edit(text: str) -> str:
        text, count = re.subn(pattern, keeping_lines, text, flags=re.MULTILINE)
        if count == 0:
            raise Mismatch(what)
        return text

    return edit


def _before(function: str, code: str) -> Edit:
    """Puts `code` first in the function. In it, {0} and so on are the names of the parameters."""

    def insert(found: re.Match[str]) -> str:
        names = [re.findall(r"\w+", part.split("=")[0])[-1] for part in found[1].split(",") if part.strip()]
        if any(int(index) >= len(names) for index in re.findall(r"\{(\d)\}", code)):
            raise Mismatch(f"function {function} with the parameters that Sluice knows")
        return f"{found[0]} {code.format(*names)}"

    return _replaced(f"function {function}", rf"(?<=[\w*] ){function}\(([^()]*)\)\s*\{{", insert)


def _macro(name: str, body: str) -> Edit:
    pattern = rf"^(\s*#\s*define {name}\b(?:\([^)]*\))?)(?:.*\\\n)*.*"
    return _replaced(f"macro {name}", pattern, lambda found: f"{found[1]} {body}")


def _verbs(**functions: str) -> Iterator[Edit]:
    for verb, function in functions.items():
        yield _before(function, f"sluice_host::use_buffer(sluice_host::Verb::{verb}, {{0}}, {{1}});")


def _of_both_chips() -> Iterator[tuple[str, list[Edit]]]:
    inc = "tt_metal/hw/inc"
    yield f"{inc}/internal/risc_attribs.h", [_macro("tt_l1_ptr", ""), _macro("tt_reg_ptr", "")]
    yield f"{inc}/internal/tt-1xx/cache.h", [_before("invalidate_l1_cache", "return sluice_host::invalidate();")]
    yield (
        f"{inc}/internal/debug/assert_common.h",
        [_macro("ASSERT", "((condition) ? void() : SLUICE_CALL(failed_assert, #condition))")],
    )
    yield f"{inc}/api/dataflow/buf_rw_note.h", [_before("note", "return;")]
    yield (
        f"{inc}/api/dataflow/dataflow_api.h",
        [
            *_verbs(reserve="cb_reserve_back", push="cb_push_back", wait="cb_wait_front", pop="cb_pop_front"),
            _before(
                "cb_pages_reservable_at_back",
                "if (!sluice_host::peek(sluice_host::Verb::reserve, {0}, {1})) return false;",
            ),
            _before(
                "cb_pages_available_at_front",
                "if (!sluice_host::peek(sluice_host::Verb::wait, {0}, {1})) return false;",
            ),
            _before("noc_semaphore_wait", "return sluice_host::wait_for_word({0}, {1}, false);"),
            _before("noc_semaphore_wait_min", "return sluice_host::wait_for_word({0}, {1}, true);"),
            _before("noc_semaphore_set", "return sluice_host::set_word({0}, {1});"),
        ],
    )
    yield (
        f"{inc}/api/dataflow/semaphore_dm_impl.h",
        [_before("down", "sluice_host::wait_for_word(local_ptr({0}, {1}), {2}, true);")],
    )
    yield f"{inc}/api/compute/eltwise_binary.h", [lambda text: text + "\n#include <dropped.h>\n"]
    yield (
        f"{inc}/api/compute/matmul.h",
        [_replaced("MEM_L1_ARC_FW_SCRATCH", r"\(MEM_L1_ARC_FW_SCRATCH\)", lambda _: "(&sluice_host::no_throttle)")],
    )


def _of_chip(chip: str, folder: str) -> Iterator[tuple[str, list[Edit]]]:
    inc = f"tt_metal/hw/inc/internal/tt-1xx/{chip}"
    yield (
        f"{inc}/tensix.h",
        [
            _macro("TENSIX_CFG_BASE", "reinterpret_cast<std::uintptr_t>(sluice_host::start.registers->config)"),
            _macro("TENSIX_MOP_CFG_BASE", "sluice_host::start.registers->macro[sluice_host::start.thread]"),
        ],
    )
    yield (
        f"{inc}/stream_io_map.h",
        [
            _before("get_cb_tiles_received_ptr", "return sluice_host::count_of({0}, 0);"),
            _before("get_cb_tiles_acked_ptr", "return sluice_host::count_of({0}, 1);"),
        ],
    )
    yield (
        f"{inc}/noc_nonblocking_api.h",
        [
            _before("NOC_CMD_BUF_WRITE_REG", "return sluice_host::write_niu({0}, {1}, {2}, {3});"),
            _before("NOC_CMD_BUF_READ_REG", "return sluice_host::read_niu({0}, {1}, {2});"),
            _before("NOC_STATUS_READ_REG", "return sluice_host::read_niu_status({0}, {1});"),
            _before("ncrisc_noc_read_set_state", "sluice_host::prepare_niu({0}, {1}, {2}, {3});"),
            _before("ncrisc_noc_write_set_state", "sluice_host::prepare_niu({0}, {1}, {2}, {3});"),
            _before("ncrisc_noc_read_with_state", "sluice_host::check_prepared({0}, {1}, true, one_packet);"),
            _before("ncrisc_noc_write_with_state", "sluice_host::check_prepared({0}, {1}, false, one_packet);"),
            _before("noc_clear_outstanding_req_cnt", "return;"),
            _before(
                "get_noc_counter_address", "return sluice_host::shared_count({0}, proc_t, unsigned(barrier_type));"
            ),
        ],
    )
    if chip == "blackhole":
        yield (
            f"{inc}/noc_nonblocking_api.h",
            [_before("noc_get_interim_inline_value_addr", "return sluice_host::scratch() + {0} * 16 + {1} % 16;")],
        )
    io = f"tt_metal/hw/ckernels/{folder}/metal/llk_io"
    yield f"{io}/llk_io_pack.h", list(_verbs(reserve="llk_wait_for_free_tiles", push="llk_push_tiles"))
    yield f"{io}/llk_io_unpack.h", list(_verbs(wait="llk_wait_tiles", pop="llk_pop_tiles"))
    llk = f"tt_metal/tt-llk/tt_llk_{folder}/common/inc"
    yield f"{llk}/ckernel_ops.h", [_macro(name, "sluice_host::issue(ENCODING)") for name in ("TTI_INSN", "TT_INSN")]
    yield (
        f"{llk}/ckernel.h",
        [
            _before("load_blocking", "return *{0};"),
            _before("store_blocking", "*{0} = {1}; return;"),
            _before("tensix_sync", "return;"),
            _before("mop_sync", "return;"),
            _before("semaphore_read", "return SLUICE_CALL(read_semaphore, {0});"),
            _before("semaphore_post", "return SLUICE_CALL(change_semaphore, {0}, true);"),
            _before("semaphore_get", "return SLUICE_CALL(change_semaphore, {0}, false);"),
            _before("mailbox_write", "return SLUICE_CALL(send_mail, {0}, {1});"),
            _before("mailbox_read", "return SLUICE_CALL(receive_mail, {0});"),
            _before("mailbox_not_empty", "return SLUICE_CALL(has_mail, {0});"),
            _before("init_prng_seed", "return SLUICE_CALL(seed, {0});"),
        ],
    )


EDITS = [
    (name, edit)
    for name, edits in (*_of_both_chips(), *_of_chip("wormhole", "wormhole_b0"), *_of_chip("blackhole", "blackhole"))
    for edit in edits
]
