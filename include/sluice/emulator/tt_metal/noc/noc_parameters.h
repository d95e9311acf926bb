// The chip's banks, alignments and packet size.
#pragma once

#ifdef ARCH_BLACKHOLE
#define DRAM_ALIGNMENT 64
#define NOC_MAX_BURST_SIZE 16384
#define NUM_DRAM_BANKS 8
#define NUM_L1_BANKS 130
#else
#define DRAM_ALIGNMENT 32
#define NOC_MAX_BURST_SIZE 8192
#define NUM_DRAM_BANKS 12
#define NUM_L1_BANKS 64
#endif
#define L1_ALIGNMENT 16
#define NOC_DRAM_READ_ALIGNMENT_BYTES DRAM_ALIGNMENT
#define NOC_DRAM_WRITE_ALIGNMENT_BYTES 16
#define NOC_L1_READ_ALIGNMENT_BYTES 16
#define NOC_L1_WRITE_ALIGNMENT_BYTES 16
#define NUM_NOCS 2
#define NOC_UNICAST_WRITE_VC 1
#define NOC_MULTICAST_WRITE_VC 4
#define NOC_MAX_TRANSACTION_ID 0xf
#define MEM_ZEROS_BASE 0x3500
#define MEM_ZEROS_SIZE 512
static_assert(MEM_ZEROS_BASE == sluice_emu::zeros_offset && MEM_ZEROS_SIZE == sluice_emu::zeros_bytes);
