# One n150, for tt-metal's driver. It has lost a row of cores, as each of those cards has.
arch: {0: wormhole_b0}
chips: {0: [0, 0, 0, 0]}
chips_with_mmio: [{0: 0}]
ethernet_connections: []
harvesting:
  0: {noc_translation: true, harvest_mask: 1, dram_harvesting_mask: 0, eth_harvesting_mask: 0, pcie_harvesting_mask: 0}
boards:
  - [{board_id: 0x100018000000001}, {board_type: n150}, {chips: [0]}]
