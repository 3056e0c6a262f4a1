"""Heat diffusion with dpnp, on Ursa's device.

pip install dpnp ursa_rt-*.whl
ursa run -- python heat.py
"""

import dpnp

plate = dpnp.zeros((256, 256))
plate[128, 128] = 1000.0

for _ in range(100):
    neighbours = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    plate[1:-1, 1:-1] = 0.2 * (plate[1:-1, 1:-1] + neighbours)

platform = plate.sycl_device.sycl_platform.name
print(f"total {float(plate.sum()):.1f}, peak {float(plate.max()):.2f}, on {platform}")
