# One p150 with all its cores, for tt-metal's driver.
arch: {0: blackhole}
chips: {}
chip_unique_ids: {0: 1}
chips_with_mmio: [{0: 0}]
ethernet_connections: []
harvesting:
  0:
    noc_translation: true
    harvest_mask: 0
    dram_harvesting_mask: 0
    eth_harvesting_mask: 288
    pcie_harvesting_mask: 2
    l2cpu_harvesting_mask: 0
boards:
  - [{board_id: 0x40100000000}, {board_type: p150}, {chips: [0]}]
