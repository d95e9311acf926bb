// What the checker says for each problem: its rule, the names of its numbers, the cause and the fix.
//
// Where the compiler can print a computed text, "this kernel" and "this buffer" become their names, "is blocked on"
// says what for, and "a run-time value" says which.

// clang-format off
SLUICE_DETAIL_MESSAGE(cycle, "deadlock", filled, capacity, unused,
    "the kernels wait for each other in a circle: this kernel is blocked on this buffer",
    "push and pop the buffers in the same order in each kernel, or make the full one large enough for all that comes "
    "first")
SLUICE_DETAIL_MESSAGE(waits_for_itself, "deadlock", filled, capacity, unused,
    "this kernel is blocked on this buffer, and only its own later calls could end that",
    "make the buffer large enough for all that is pushed before the first pop, or push before the wait")
SLUICE_DETAIL_MESSAGE(never_freed, "deadlock", filled, capacity, unused,
    "this kernel is blocked on this buffer, and no kernel will pop it again",
    "make the buffer larger, or push a constant once, outside the loop")
SLUICE_DETAIL_MESSAGE(left_over, "imbalance", pushed, popped, unused,
    "this kernel leaves pages in this buffer that are never popped",
    "pop them at their last use, as the policy LastUse does, or with pop() after a loop that "
    "reuses them; if they are meant to stay, declare the buffer .constant()")
SLUICE_DETAIL_MESSAGE(runs_short, "imbalance", pushed, needed, short_by,
    "this kernel waits for more pages of this buffer than are ever pushed",
    "give the producer and the consumer the same counts, and put a shorter last pass after the loop")
SLUICE_DETAIL_MESSAGE(counts_differ, "imbalance", pushed, needed, unused,
    "this kernel takes from this buffer by another run-time count than its producer repeats over",
    "let both repeat over the same argument, since the proof covers every value of each")
SLUICE_DETAIL_MESSAGE(over_capacity, "over-capacity", pages, capacity, unused,
    "this kernel asks for more pages at once than this buffer has",
    "make the buffer larger in buffers(), or work in smaller steps")
SLUICE_DETAIL_MESSAGE(undeclared, "over-capacity", unused, unused, unused,
    "this kernel uses this buffer, which has no pages",
    "give it a size in buffers()")
SLUICE_DETAIL_MESSAGE(unreserved, "push-without-reserve", pages, reserved, unused,
    "this kernel writes or pushes pages of this buffer that it has not reserved",
    "reserve them first")
SLUICE_DETAIL_MESSAGE(not_scratch, "push-without-reserve", unused, unused, unused,
    "this kernel takes the address of this buffer as scratch memory",
    "declare it with Buffer::scratch, or fill it with produce()")
SLUICE_DETAIL_MESSAGE(unwaited, "use-without-wait", pages, waited, unused,
    "this kernel reads or pops pages of this buffer that it has not waited for",
    "wait for all of them first, as WaitUpfront does; waits do not add up, so the last must name the total")
SLUICE_DETAIL_MESSAGE(ring_end, "ring-end", pages, from_page, capacity,
    "this kernel runs past the end of this buffer, and only a step that lands on the end wraps",
    "make the capacity a multiple of what one round pushes, or use steps of one size")
SLUICE_DETAIL_MESSAGE(two_producers, "two-owners", unused, unused, unused,
    "this kernel is a second producer of this buffer",
    "give each producer a buffer of its own")
SLUICE_DETAIL_MESSAGE(two_consumers, "two-owners", unused, unused, unused,
    "this kernel is a second consumer of this buffer",
    "give each consumer a buffer of its own, and copy the tiles to both")
SLUICE_DETAIL_MESSAGE(stick_for_tile, "page-unit", stick_bytes, page_bytes, unused,
    "this kernel moves one page of this buffer for each stick, but its pages are the size of a tile",
    "move 32 rows at once with read_sticks or write_sticks, or declare the buffer with Buffer::sticks")
SLUICE_DETAIL_MESSAGE(page_per_stick, "page-unit", pushed, popped, page_bytes,
    "this kernel counts the pages of this buffer in sticks, but they are the size of a tile",
    "a block of 32 sticks takes as many pages as it is tiles wide; move those at once, as read_sticks and write_sticks "
    "do")
SLUICE_DETAIL_MESSAGE(wrong_page, "page-unit", needed_bytes, page_bytes, unused,
    "this kernel moves units of another size than the pages of this buffer",
    "declare it with Buffer::tiles or Buffer::row_major, or for whole rows with Buffer::sticks and the tensor's "
    "page_stride")
SLUICE_DETAIL_MESSAGE(wrong_width, "page-unit", cols, width, unused,
    "this kernel packs rows into this buffer that are not a whole number of blocks",
    "give OutputRowMajor a width that divides the shape's columns")
SLUICE_DETAIL_MESSAGE(wrong_dtype, "page-unit", needed_bytes, page_bytes, unused,
    "this kernel moves a tensor of another format than this buffer has",
    "give the buffer the tensor's dtype, and convert in compute")
SLUICE_DETAIL_MESSAGE(needs_tiles, "layout", unused, unused, unused,
    "this kernel works on tiles here, and this buffer is row-major",
    "tilize or untilize in between")
SLUICE_DETAIL_MESSAGE(needs_row_major, "layout", unused, unused, unused,
    "this kernel works on row-major blocks here, and this buffer holds tiles",
    "declare it with Buffer::row_major")
SLUICE_DETAIL_MESSAGE(tiled_tensor, "layout", unused, unused, unused,
    "this kernel moves sticks between this buffer and a tensor that holds tiles",
    "move tiles with read_pages and write_pages")
SLUICE_DETAIL_MESSAGE(needs_source_register, "layout", unused, unused, unused,
    "this kernel reads this buffer with the matrix unit, but .exact() sends it past the source registers",
    "drop .exact(), or copy the tiles to a buffer without it")
SLUICE_DETAIL_MESSAGE(needs_fp32_dest, "layout", unused, unused, unused,
    "this kernel loads this buffer, which is .exact(), into a 16-bit DEST",
    "set fp32_dest in compute_config()")
SLUICE_DETAIL_MESSAGE(scaler_format, "scaler", needed_bytes, page_bytes, unused,
    "this kernel writes a scaler, which is bfloat16 or float32, and this buffer has another format",
    "declare it with Buffer::scaler()")
SLUICE_DETAIL_MESSAGE(scaler_differs, "scaler", needed, pushed, unused,
    "this kernel reduces with another scaler than the one in this buffer",
    "give write_scaler the op, the axis and the shape of this reduce")
SLUICE_DETAIL_MESSAGE(scaler_missing, "scaler", unused, unused, unused,
    "this kernel reduces with a scaler, and write_scaler puts none in this buffer",
    "call write_scaler once in the reader or the writer, with the op, the axis and the shape of this reduce")
SLUICE_DETAIL_MESSAGE(one_element, "broadcast", unused, unused, unused,
    "this kernel broadcasts a row or a column of this buffer, where a scalar reduce left only one element valid",
    "use the SCALAR broadcast, or pair REDUCE_ROW with COL and REDUCE_COL with ROW")
SLUICE_DETAIL_MESSAGE(broadcast_source, "broadcast", unused, unused, unused,
    "this kernel broadcasts elements of this buffer that the reduce before it left empty",
    "pair REDUCE_ROW with COL, and REDUCE_COL with ROW")
SLUICE_DETAIL_MESSAGE(broadcast_per_tile, "policy", unused, unused, unused,
    "this kernel waits or pops per tile on this buffer, whose tile comes once per row, or once in all",
    "give the broadcast operand the policy Consumed")
SLUICE_DETAIL_MESSAGE(reused_tiles_popped, "policy", unused, unused, unused,
    "this kernel pops tiles of this buffer that the next row of a ROW broadcast needs again",
    "pop the broadcast operand with PopAtEnd")
SLUICE_DETAIL_MESSAGE(matmul_streams, "policy", unused, unused, unused,
    "this kernel streams this buffer into a matmul, which reads each tile many times",
    "use Consumed, Persistent or Preloaded, or for the first operand StreamingBatched")
SLUICE_DETAIL_MESSAGE(matmul_row_major, "policy", unused, unused, unused,
    "this kernel packs a matmul's result row-major into this buffer, but a matmul gives tiles",
    "use OutputPerTile, OutputPerChunk or OutputBulk, and untilize afterwards")
SLUICE_DETAIL_MESSAGE(transpose_streams, "policy", unused, unused, unused,
    "this kernel streams this buffer into a transpose, which reads down its columns",
    "use Consumed, Persistent or Preloaded, or transpose one tile at a time")
SLUICE_DETAIL_MESSAGE(push_before_barrier, "missing-barrier", unused, unused, unused,
    "this kernel pushes pages of this buffer while a read into them is in flight",
    "call read_barrier before the push")
SLUICE_DETAIL_MESSAGE(pop_before_flush, "missing-barrier", unused, unused, unused,
    "this kernel pops pages of this buffer while a write from them is in flight",
    "call write_flush or write_barrier before the pop")
SLUICE_DETAIL_MESSAGE(read_at_exit, "missing-barrier", unused, unused, unused,
    "this kernel ends while its read into this buffer is in flight",
    "call read_barrier before it ends")
SLUICE_DETAIL_MESSAGE(dest_overflow, "dest-overflow", index, limit, unused,
    "this kernel uses a tile past the end of DEST, which holds 8, or 4 in float32",
    "work on fewer tiles at once; a wide REDUCE_COL needs STREAMING_BATCHED, PRELOADED or PERSISTENT")
SLUICE_DETAIL_MESSAGE(dest_taken, "dest-overflow", unused, unused, unused,
    "this kernel calls a helper that needs DEST while in_dest holds it",
    "call it before or after in_dest")
SLUICE_DETAIL_MESSAGE(l1_budget, "l1-budget", bytes, limit, unused,
    "the buffers do not fit L1, and this buffer is the largest",
    "make it smaller in buffers(), and stream through it in more steps")
SLUICE_DETAIL_MESSAGE(run_time_decision, "undecidable", unused, unused, unused,
    "at or just before this call, this kernel needs a run-time value for a branch, a loop or a plain integer",
    "loop with repeat(), keep such values in `auto`, compute with smaller() and choose(), and put ordinary code "
    "inside produce() or consume()")
SLUICE_DETAIL_MESSAGE(captures_reference, "undecidable", unused, unused, unused,
    "this kernel has a body that captures by reference, so its passes could differ",
    "capture plain values, with [=], and put a first or last pass that differs outside the loop")
SLUICE_DETAIL_MESSAGE(mutable_body, "undecidable", unused, unused, unused,
    "this kernel has a body that is mutable, or takes more than an index, so its passes could differ",
    "drop `mutable`, work from the index, and put a first or last pass that differs outside the loop")
SLUICE_DETAIL_MESSAGE(captures_handle, "undecidable", unused, unused, unused,
    "this kernel has a post-op or a body of ordinary code that captures a buffer, a reference or a pointer",
    "capture by value, with [=], and use `cb` only outside that body")
SLUICE_DETAIL_MESSAGE(derived_count, "undecidable", unused, unused, unused,
    "this kernel uses a buffer in a loop whose count it works out at run time",
    "work the count out on the host, and pass it as an argument of its own")
SLUICE_DETAIL_MESSAGE(unbounded_index, "undecidable", unused, unused, unused,
    "this kernel indexes this buffer with a run-time value that has no bound",
    "bound it with % or smaller()")
SLUICE_DETAIL_MESSAGE(too_long, "undecidable", unused, unused, unused,
    "the kernels have over 2048 steps, 10 nested loops or 8 run-time counts",
    "write long `for` loops as repeat(cb, count, body)")
SLUICE_DETAIL_MESSAGE(no_proof, "undecidable", unused, unused, unused,
    "the checker found no fault, but no proof for every count either",
    "let the kernels repeat over the same arguments in the same order, and pop in each pass what it pushes")
SLUICE_DETAIL_MESSAGE(not_constant, "undecidable", unused, unused, unused,
    "the checker cannot run a kernel that makes a raw call or uses a global; the next error has the line",
    "use the helpers and reserve, push, wait and pop, and put other code inside produce(), consume() or apply()")
// clang-format on
