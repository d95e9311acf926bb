// What the checker says for each problem: its rule, the names of its numbers, the cause and the fix.
//
// Where the compiler can print a computed text, "this kernel", "this buffer" and "this channel" become their names,
// "is blocked on" says what for, and "a run-time value" says which.

// clang-format off
SLUICE_DETAIL_MESSAGE(cycle, "deadlock", filled, capacity, unused,
    "the kernels wait for each other in a circle: this kernel is blocked on this buffer",
    "push and pop the buffers in the same order in each kernel, or make the full one large enough for all that comes "
    "first")
SLUICE_DETAIL_MESSAGE(cycle_of_cores, "deadlock", unused, unused, unused,
    "the kernels wait for each other in a circle: this kernel is blocked on this channel",
    "take the channels in the same order on every core, use shift() in a ring, and make a buffer large enough for all"
    " that arrives before it is popped")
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
SLUICE_DETAIL_MESSAGE(left_over_at_channel, "imbalance", pushed, popped, unused,
    "this kernel leaves pages in this buffer that are never popped",
    "a channel's call is at one end of the buffer. Make that call on every core that has pages to send, whatever its "
    "role, and pop all that arrives, which from a gather is its slots times its pages")
SLUICE_DETAIL_MESSAGE(runs_short_at_channel, "imbalance", pushed, needed, short_by,
    "this kernel waits for more pages of this buffer than are ever pushed",
    "a channel's call is at one end of the buffer. Send only what is pushed, and wait only on a core that receives, "
    "and for what arrives there, which from a gather is its slots times its pages")
SLUICE_DETAIL_MESSAGE(counts_differ, "imbalance", pushed, needed, unused,
    "this kernel takes from this buffer by another run-time count than its producer repeats over",
    "let both repeat over the same argument, since the proof covers every value of each")
SLUICE_DETAIL_MESSAGE(rounds_differ, "imbalance", rounds, rounds_at_other_end, unused,
    "this kernel makes more rounds on this channel than a core at its other end",
    "give the senders and the receivers of a group the same counts")
SLUICE_DETAIL_MESSAGE(no_reader, "imbalance", unused, unused, unused,
    "this kernel waits for pages of this buffer that nothing pushes, and the op has no kernel called `reader`",
    "add that kernel, or correct the spelling of its name")
SLUICE_DETAIL_MESSAGE(no_compute, "imbalance", unused, unused, unused,
    "only this kernel uses this buffer, and the op has no kernel called `compute`",
    "add that kernel, or correct the spelling of its name")
SLUICE_DETAIL_MESSAGE(no_writer, "imbalance", unused, unused, unused,
    "this kernel pushes pages of this buffer that nothing pops, and the op has no kernel called `writer`",
    "add that kernel, or correct the spelling of its name")
SLUICE_DETAIL_MESSAGE(over_capacity, "over-capacity", pages, capacity, unused,
    "this kernel asks for more pages at once than this buffer has",
    "make the buffer larger in buffers(), or work in smaller steps")
SLUICE_DETAIL_MESSAGE(undeclared, "over-capacity", unused, unused, unused,
    "this kernel uses this buffer, which has no pages",
    "give it a size in buffers()")
SLUICE_DETAIL_MESSAGE(too_many_pages, "over-capacity", pages, limit, unused,
    "this buffer has more pages than tt-metal's 16-bit counters hold",
    "give it fewer pages in buffers(), or larger ones")
SLUICE_DETAIL_MESSAGE(unreserved, "push-without-reserve", pages, reserved, unused,
    "this kernel writes or pushes pages of this buffer that it has not reserved",
    "reserve them first")
SLUICE_DETAIL_MESSAGE(not_scratch, "push-without-reserve", unused, unused, unused,
    "this kernel takes the address of this buffer as scratch memory",
    "declare it with Buffer::scratch, or fill it with produce()")
SLUICE_DETAIL_MESSAGE(scratch_flows, "push-without-reserve", unused, unused, unused,
    "this kernel treats this buffer both as scratch memory and as a ring, but scratch is never pushed or popped",
    "pass pages through a buffer of their own, with produce() and consume()")
SLUICE_DETAIL_MESSAGE(unwaited, "use-without-wait", pages, waited, unused,
    "this kernel reads or pops pages of this buffer that it has not waited for",
    "wait for all of them first, as WaitUpfront does; waits do not add up, so the last must name the total")
SLUICE_DETAIL_MESSAGE(ring_end, "ring-end", pages, from_page, capacity,
    "this kernel runs past the end of this buffer, and only a step that lands on the end wraps",
    "make the capacity a multiple of what one round pushes, or use steps of one size")
SLUICE_DETAIL_MESSAGE(wraps_on_shard, "ring-end", pushed, capacity, unused,
    "this kernel wraps round this buffer, which covers only the start of its shard, and so gives those pages again",
    "make the buffer as large as the shard, or declare it .recycled() if that is meant")
SLUICE_DETAIL_MESSAGE(two_producers, "two-owners", unused, unused, unused,
    "this kernel is a second producer of this buffer",
    "give each producer a buffer of its own")
SLUICE_DETAIL_MESSAGE(two_consumers, "two-owners", unused, unused, unused,
    "this kernel is a second consumer of this buffer",
    "give each consumer a buffer of its own, and copy the tiles to both")
SLUICE_DETAIL_MESSAGE(swapped, "two-owners", unused, unused, unused,
    "this kernel uses the wrong end of this buffer, as if an input and an output had changed places",
    "give a helper its inputs first and its output last")
SLUICE_DETAIL_MESSAGE(two_on_channel, "two-owners", unused, unused, unused,
    "this kernel is a second one of its core at the same end of a channel",
    "send from one kernel and receive in one, or declare a channel for each")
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
SLUICE_DETAIL_MESSAGE(block_width, "page-unit", width, pushed_width, unused,
    "this kernel reads row-major blocks of this buffer with another width than they were pushed with",
    "give both ends the same width in tiles, since the width says where each row starts")
SLUICE_DETAIL_MESSAGE(inside_block, "page-unit", width, unused, unused,
    "this kernel reads a row-major block of this buffer from a page in its middle",
    "push and pop whole blocks, of as many pages as they are tiles wide")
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
    "this kernel takes this buffer, which is .exact() or holds integers, through a 16-bit DEST",
    "set fp32_dest in compute_config()")
SLUICE_DETAIL_MESSAGE(exact_in_narrow_dest, "layout", unused, unused, unused,
    "this kernel loads this buffer for float32 arithmetic, and DEST is 16 bits wide",
    "set fp32_dest in compute_config()")
SLUICE_DETAIL_MESSAGE(integer_arithmetic, "layout", unused, unused, unused,
    "this kernel reads this buffer with the matrix unit, which takes no integers",
    "give the buffer a float format; integers can only be copied, tilized and untilized")
SLUICE_DETAIL_MESSAGE(integer_function, "layout", unused, unused, unused,
    "this kernel applies a function of floats to tiles of integers",
    "work on a float format, or make an integer call of your own with apply()")
SLUICE_DETAIL_MESSAGE(integer_conversion, "layout", unused, unused, unused,
    "this kernel packs floats into this buffer as integers, or integers as floats, and the packer converts neither",
    "give the output a format of the same kind as the input")
SLUICE_DETAIL_MESSAGE(narrow_integers, "layout", unused, unused, unused,
    "this kernel computes with this buffer, which holds uint16",
    "move uint16 in a reader or a writer alone")
SLUICE_DETAIL_MESSAGE(blocks_in_rows, "layout", unused, unused, unused,
    "this kernel keeps rows in this buffer, whose format shares exponents and so exists only in tiles",
    "declare the row-major buffer as bfloat16 or float32")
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
    "this kernel broadcasts elements of this buffer that a reduce or read_vector left empty",
    "pair REDUCE_ROW with COL, and REDUCE_COL or read_vector with ROW")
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
SLUICE_DETAIL_MESSAGE(empty_blocks, "usage", unused, unused, unused,
    "this kernel adds up no blocks, or blocks of no tiles, for this buffer",
    "give a matmul in blocks at least one block, and a shape with no zero in it")
SLUICE_DETAIL_MESSAGE(sum_leaves_dest, "dest-overflow", needed, limit, unused,
    "this kernel has a post-op on a matmul in blocks, whose sum is too large for DEST and builds up in this buffer",
    "leave the post-op out, and apply it in a copy from this buffer")
SLUICE_DETAIL_MESSAGE(sum_in_block_format, "layout", unused, unused, unused,
    "this kernel has the packer add up a matmul's blocks in this buffer, whose elements share their exponents",
    "add them up in a float32 buffer, and copy from there")
SLUICE_DETAIL_MESSAGE(transpose_streams, "policy", unused, unused, unused,
    "this kernel streams this buffer into a transpose, which reads down its columns",
    "use Consumed, Persistent or Preloaded, or transpose one tile at a time")
SLUICE_DETAIL_MESSAGE(shared_operand, "policy", unused, unused, unused,
    "this kernel takes two operands from this buffer, and pops for one while it still reads the other",
    "pop at the end, as Consumed with Preloaded does, or use square()")
SLUICE_DETAIL_MESSAGE(run_time_policy, "policy", unused, unused, unused,
    "this kernel gives this buffer a policy that needs a width that is known at compile time",
    "stream a RunTimeRow, or wait for the widest row yourself and use Preloaded")
SLUICE_DETAIL_MESSAGE(run_time_reduce, "policy", unused, unused, unused,
    "this kernel reduces a RunTimeRow of this buffer with AVG or REDUCE_COL",
    "for a mean, use SUM and multiply in the post-op")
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
SLUICE_DETAIL_MESSAGE(unloaded, "unwritten", slot, unused, unused,
    "this kernel packs or reads a slot of DEST that it may not have loaded",
    "load or fill each slot first, outside any loop that may make no pass, and give in_dest no more tiles than that")
SLUICE_DETAIL_MESSAGE(empty_reduce, "unwritten", unused, unused, unused,
    "this kernel reduces no tiles of this buffer, and so would push a result that nothing wrote",
    "leave the call out with `if constexpr` where the shape is empty")
SLUICE_DETAIL_MESSAGE(may_be_empty, "unwritten", unused, unused, unused,
    "this kernel reduces a RunTimeRow of this buffer that may have no tiles, and so would push a result that nothing "
    "wrote",
    "let the range of the width start at 1, in ranges()")
SLUICE_DETAIL_MESSAGE(wrong_init, "wrong-init", unused, unused, unused,
    "this kernel computes while the units are set up for another step",
    "make the step's init before it, and its uninit afterwards; Sluice's helpers do both")
SLUICE_DETAIL_MESSAGE(stale_format, "stale-format", unused, unused, unused,
    "this kernel unpacks or packs while the units are set for another format",
    "make the step's init with the buffers that it uses; Sluice's helpers do that")
SLUICE_DETAIL_MESSAGE(wrapped_count, "out-of-bounds", count, unused, unused,
    "this kernel repeats over a constant that has wrapped around below zero",
    "see that the subtraction behind it cannot go negative for these parameters")
SLUICE_DETAIL_MESSAGE(past_table, "out-of-bounds", index, size, unused,
    "this kernel looks up an index that may lie outside its table",
    "bound it with %, with smaller(), or in ranges()")
SLUICE_DETAIL_MESSAGE(wrong_edge, "out-of-bounds", elements, unused, unused,
    "this kernel has a shape whose last_width or last_height is not from 1 to 32",
    "make the shape with TileShape::covering(height, width)")
SLUICE_DETAIL_MESSAGE(empty_map, "out-of-bounds", unused, unused, unused,
    "this kernel moves pages between this buffer and a TensorMap of width 0, which describes no tensor",
    "fill the map in with plan.map(operand)")
SLUICE_DETAIL_MESSAGE(l1_budget, "l1-budget", bytes, limit, unused,
    "the buffers do not fit L1, and this buffer is the largest",
    "make it smaller in buffers(), and stream through it in more steps")
SLUICE_DETAIL_MESSAGE(computes_elsewhere, "usage", unused, unused, unused,
    "this kernel calls a helper that only the compute kernel can",
    "move the call to compute")
SLUICE_DETAIL_MESSAGE(moves_in_compute, "usage", unused, unused, unused,
    "this kernel calls a helper that only a reader or a writer can",
    "move the call to one of those")
SLUICE_DETAIL_MESSAGE(not_static, "usage", unused, unused, unused,
    "this kernel is not declared `static`, and so would never run",
    "declare it `static constexpr`")
SLUICE_DETAIL_MESSAGE(wrong_signature, "usage", unused, unused, unused,
    "this kernel cannot be called as a kernel, and so would never run",
    "make it public, as template <const Params& p, class Cb, class Args> static constexpr void name(Cb cb, Args "
    "args)")
SLUICE_DETAIL_MESSAGE(wrong_config, "usage", unused, unused, unused,
    "compute_config cannot be called with the parameters, and so would be ignored",
    "declare it as static constexpr ComputeConfig compute_config(const Params& p), with no template")
SLUICE_DETAIL_MESSAGE(empty_range, "usage", low, high, unused,
    "ranges() gives an argument a range that holds no value",
    "let each range end no lower than it starts")
SLUICE_DETAIL_MESSAGE(input_policy, "usage", unused, unused, unused,
    "this kernel gives this buffer a policy that is not a wait and then a pop",
    "write InputPolicy<Wait..., Pop...> in that order, or a name such as Consumed")
SLUICE_DETAIL_MESSAGE(output_policy, "usage", unused, unused, unused,
    "this kernel gives this buffer, which is an output, a policy that is not for outputs",
    "give each input's policy first, and then one such as OutputPerTile")
SLUICE_DETAIL_MESSAGE(no_parameter, "usage", unused, unused, unused,
    "this kernel has a post-op or a body that takes no parameter",
    "write it as [=](auto x) { ... }, where x is the tile, DEST or the address")
SLUICE_DETAIL_MESSAGE(not_counts, "usage", unused, unused, unused,
    "this kernel passes a count through this buffer, which is not meant for counts",
    "declare it with Buffer::counts()")
SLUICE_DETAIL_MESSAGE(wrong_role, "channel", sends, receives, unused,
    "this kernel makes a call on this channel for a role that its core does not have there",
    "add the core to a group in the plan, put the call under when(cb, channel.sends(), ...) or receives(), and on a "
    "core with both roles call multicast() or gather()")
SLUICE_DETAIL_MESSAGE(pages_differ, "channel", pages, pages_at_other_end, unused,
    "this kernel sends another number of pages on this channel than a receiver takes",
    "give both calls the same number of pages")
SLUICE_DETAIL_MESSAGE(formats_differ, "channel", sent_page_bytes, page_bytes, unused,
    "this kernel receives pages into this buffer that have another size, format or layout",
    "declare the buffers at both ends alike")
SLUICE_DETAIL_MESSAGE(places_differ, "channel", page, page_on_other_core, unused,
    "this kernel receives on this channel at another place than the rest of its group, and a multicast has one "
    "address",
    "let all receivers of a group use the same buffer, and push the same number of pages to it")
SLUICE_DETAIL_MESSAGE(too_few_slots, "channel", senders, slots, unused,
    "this kernel gathers into this buffer from more senders than it has slots for",
    "give the call as many slots as the largest group has senders")
SLUICE_DETAIL_MESSAGE(run_time_decision, "undecidable", unused, unused, unused,
    "at or just before this call, this kernel needs a run-time value for a branch, a loop or a plain integer",
    "loop with repeat(), branch with when(), keep such values in `auto`, compute with smaller(), choose() and "
    "lookup(), and put ordinary code inside produce() or consume()")
SLUICE_DETAIL_MESSAGE(address_decides, "undecidable", unused, unused, unused,
    "at or just before this call, what this kernel does depends on a tensor's address",
    "use local_address() only inside produce(), consume() or transfer(), and tell an absent tensor by a field of "
    "Params")
SLUICE_DETAIL_MESSAGE(typed_index, "undecidable", unused, unused, unused,
    "this kernel has a body of repeat whose index is a plain integer, and the checker's index is no number",
    "write the parameter as `auto i`")
SLUICE_DETAIL_MESSAGE(captures_reference, "undecidable", unused, unused, unused,
    "this kernel has a body that captures by reference, so its passes could differ",
    "capture plain values, with [=], tell passes apart with when(), and swap buffers with ping_pong()")
SLUICE_DETAIL_MESSAGE(mutable_body, "undecidable", unused, unused, unused,
    "this kernel has a body that is mutable, or takes more than an index, so its passes could differ",
    "drop `mutable`, work from the index, and tell passes apart with when()")
SLUICE_DETAIL_MESSAGE(captures_handle, "undecidable", unused, unused, unused,
    "this kernel has a post-op or a body of ordinary code that captures a buffer, a reference or a pointer",
    "capture by value, with [=], and use `cb` only outside that body")
SLUICE_DETAIL_MESSAGE(unknown_count, "undecidable", unused, unused, unused,
    "this kernel uses a buffer under a count or a condition that may be negative, exceed 32 bits, divide by zero or "
    "shift too far, or whose expression is too long",
    "compute in unsigned numbers of 32 bits, give a divisor a range from 1 in ranges(), or work the count out on the "
    "host")
SLUICE_DETAIL_MESSAGE(skipped_operand, "undecidable", unused, unused, unused,
    "near this call, this kernel has code on the right of && or || that a run-time value may skip",
    "put a constant condition on the left, or in a variable, and put calls on buffers under when()")
SLUICE_DETAIL_MESSAGE(counts_apart, "undecidable", unused, unused, unused,
    "this kernel gives or takes a count of this buffer in a second place, or in other loops than the other end",
    "give in one place and take in one, inside the same repeat() and when()")
SLUICE_DETAIL_MESSAGE(data_at_launch, "undecidable", unused, unused, unused,
    "this kernel has a count that comes from the data, and the proof of a launch needs every count",
    "pass the count as an argument, or keep channels and SLUICE_PROVED_AT_LAUNCH out of this op")
SLUICE_DETAIL_MESSAGE(unbounded_index, "undecidable", unused, unused, unused,
    "this kernel indexes this buffer with a run-time value that has no bound, or may be negative",
    "bound it with % or smaller(), on unsigned numbers of 32 bits")
SLUICE_DETAIL_MESSAGE(too_long, "undecidable", unused, unused, unused,
    "the kernels have over 2048 steps, 16 nested loops and branches, or counts too intricate to write down",
    "write long `for` loops as repeat(cb, count, body)")
SLUICE_DETAIL_MESSAGE(long_launch, "undecidable", unused, unused, unused,
    "the launch has millions of passes that differ from each other, and the checker must follow each",
    "split the work over several launches, or make the passes of its longest loops alike")
SLUICE_DETAIL_MESSAGE(may_wrap, "undecidable", unused, unused, unused,
    "this kernel has a count or a condition whose arithmetic may wrap at 32 bits, and the checker found no proof",
    "declare the ranges of the arguments in ranges()")
SLUICE_DETAIL_MESSAGE(no_proof, "undecidable", unused, unused, unused,
    "the checker found no fault, but no proof for every count either",
    "let the kernels repeat over the same counts in the same order, declare the ranges that they rely on, or leave "
    "the counts to SLUICE_PROVED_AT_LAUNCH")
SLUICE_DETAIL_MESSAGE(not_constant, "undecidable", unused, unused, unused,
    "the checker cannot run this body of this kernel, which divides by zero, makes a raw call or uses a global; the "
    "next errors say which",
    "check each divisor for these parameters, use the helpers and reserve, push, wait and pop, and put other code "
    "inside produce(), consume() or apply()")
SLUICE_DETAIL_MESSAGE(kernel_not_constant, "undecidable", unused, unused, unused,
    "this kernel is not declared `constexpr`, or outside its loops it makes a raw call, uses a global or divides by "
    "zero; the next errors have the line",
    "declare it `static constexpr`, use the helpers and reserve, push, wait and pop, and put other code inside "
    "produce(), consume() or apply()")
SLUICE_DETAIL_MESSAGE(buffers_not_constant, "undecidable", unused, unused, unused,
    "the checker cannot run buffers() or compute_config() with these parameters; the next errors have the line",
    "declare both `static constexpr`, and check each divisor")
SLUICE_DETAIL_MESSAGE(accessor_outside, "undecidable", unused, unused, unused,
    "this kernel calls a TensorAccessor's own read or write outside produce(), consume() and transfer()",
    "move the call into the body of one of those, or use read_pages, write_pages, start_read or start_write")
// clang-format on
