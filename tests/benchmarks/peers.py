"""The same two problems in enginelab and in established codes, in one run on one core.

pip install ".[peers]"    # PyClaw is built with a Fortran compiler
python tests/benchmarks/peers.py
"""

import contextlib
import logging
import math
import sys
import tempfile

import cantera
import numpy as np
from core import median_seconds, one_core, seconds_in_turns, verdict
from scipy.optimize import brentq

import enginelab as el

CELLS, GAMMA, END = 2000, 1.4, 0.2 / math.sqrt(1e5)  # Sod's problem, with pressures in Pa
RPM, CYCLES = 3000, 10
STUB, PLATE = {"kind": "tube", "length_mm": 200, "diameter_mm": 90}, {"kind": "throttle", "diameter_mm": 90}
SINGLE = el.Engine.load("bench_four").replace(
    {
        "geometry.cylinders": 1,
        "geometry.firing_order": None,
        "thermal.adiabatic": True,
        # Every valve needs a duct. These are single, wide cells that open to the outside air.
        "intake": {"parts": {"stub": STUB, "plate": PLATE, "mouth": STUB, "end": {"kind": "inlet"}}},
        "exhaust": {"parts": {"stack": STUB, "tip": {"kind": "outlet"}}},
    }
)


def sod_error(position, density):
    """The mean distance from the exact density."""

    def behind_rarefaction(p):
        return 5 * math.sqrt(GAMMA) * (1 - p ** (1 / 7))

    p = brentq(lambda p: behind_rarefaction(p) - (p - 0.1) * math.sqrt(20 / 3 / (p + 0.1 / 6)), 0.1, 1)
    u, shocked, speed = behind_rarefaction(p), 0.125 * (60 * p + 1) / (10 * p + 6), (position - 0.5) / 0.2
    fan = np.clip((5 - speed / math.sqrt(GAMMA)) / 6, p ** (1 / 7), 1) ** 5
    exact = np.where(speed < u, fan, np.where(speed < u * shocked / (shocked - 0.125), shocked, 0.125))
    return float(np.abs(density - exact).mean())


def our_tube(cells=CELLS):
    tube = el.rigs.shock_tube(cells=cells, time_s=END)
    return sod_error(tube.position.values, tube.density.values)


def pyclaw_tube(limiter="minmod"):
    """Its classic second-order solver with the Fortran Roe kernel, at our Courant number. Minmod is its default."""
    from clawpack import pyclaw, riemann

    solver = pyclaw.ClawSolver1D(riemann.euler_with_efix_1D)
    solver.limiters, solver.cfl_desired, solver.all_bcs = getattr(pyclaw.limiters.tvd, limiter), 0.9, pyclaw.BC.extrap
    domain = pyclaw.Domain([pyclaw.Dimension(0, 1, CELLS, name="x")])
    state, position = pyclaw.State(domain, 3), domain.grid.x.centers
    state.problem_data.update(gamma=GAMMA, gamma1=GAMMA - 1)
    on_left = position < 0.5
    state.q[:] = np.where(on_left, 1, 0.125), 0 * position, np.where(on_left, 1e5, 1e4) / (GAMMA - 1)
    solver.dt_initial = solver.dt = 0.4 / CELLS / math.sqrt(GAMMA * 1e5)
    solution = pyclaw.Solution(state, domain)
    logging.disable(logging.INFO)
    solver.evolve_to_time(solution, END)
    return sod_error(position, solution.state.q[0])


def our_cylinder():
    sim, controls = el.Simulator(SINGLE, gas_model="lumped", cycles=CYCLES), el.Controls(throttle=1, hold_rpm=RPM)
    sim.settle(controls)
    taken = median_seconds(lambda: sim.step(CYCLES * 120 / RPM, controls))
    return taken / CYCLES, sim.cycles()


def cantera_cylinder(run):
    """Our volume, valve lifts and heat as tables, so that Cantera never calls back into Python. It has no chemistry."""
    cycle, period = run.isel(cycle=0, cylinder=0), 120 / RPM
    times = (cycle.crank_angle.values + 360) / 720 * period

    def table(values):
        return cantera.Tabulated1(np.r_[times, period], np.r_[values, values[0]])

    products = {"N2": 0.735, "CO2": 0.125, "H2O": 0.14}
    species = [each for each in cantera.Species.list_from_file("gri30.yaml") if each.name in products]
    gas = cantera.Solution(thermo="ideal-gas", species=species)
    gas.TPX = 298.15, 101325, products
    outside, cylinder = cantera.Reservoir(gas, clone=True), cantera.IdealGasReactor(gas, clone=True)
    cylinder.volume = float(cycle.volume[0])
    piston = cantera.Wall(cylinder, outside, A=1, velocity=table(np.gradient(cycle.volume.values, times)))
    piston.heat_flux = table(-6 * RPM * cycle.heat_release_rate.values)
    drops = np.r_[-1e9, 0, np.geomspace(10, 1e7, 60)]
    for side, ends, density in (("intake", (outside, cylinder), 1.1), ("exhaust", (cylinder, outside), 0.5)):
        diameter = getattr(SINGLE.valves, side).diameter_mm / 1e3
        valve = cantera.Valve(*ends, K=1)
        valve.time_function = table(0.6 * np.pi * diameter * cycle[f"{side}_lift"].values)
        valve.pressure_function = cantera.Tabulated1(drops, np.sqrt(2 * density * drops.clip(0)))
    network = cantera.ReactorNet([cylinder])
    network.rtol, network.max_time_step = 1e-4, period / 72

    def one_cycle():
        network.initial_time, peak = 0, 0.0
        while network.step() < period:
            peak = max(peak, cylinder.phase.P)
        network.initial_time = 0
        cylinder.volume = float(cycle.volume[0])
        return peak

    peak = [one_cycle() for _ in range(4)][-1]
    return median_seconds(one_cycle), peak


def main():
    one_core()
    ours, run = our_cylinder()
    theirs, peak = cantera_cylinder(run)
    print(f"One cylinder: {1e3 * ours:.2f} ms a cycle, and {1e3 * theirs:.2f} in Cantera {cantera.__version__}")
    print(f"  peak pressure {float(run.peak_pressure.mean()) / 1e5:.1f} bar, and {peak / 1e5:.1f}")
    rows = [("one cylinder, over Cantera's speed", theirs / ours, ">", 3)]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # PyClaw writes a log where it stands
        try:
            errors = our_tube(), pyclaw_tube(), pyclaw_tube("MC")
        except ImportError:
            print('PyClaw is not installed: pip install ".[peers]"')
            return verdict(rows)
        fewest = next(cells for cells in range(100, 2 * CELLS, 100) if our_tube(cells) <= errors[1])
        works = our_tube, lambda: our_tube(fewest), pyclaw_tube
        ours, coarse, theirs = np.median(seconds_in_turns(works, 30), axis=0)
        logging.shutdown()
    print(f"Shock tube: {1e3 * ours:.1f} ms with an error of {errors[0]:.2e}, and {1e3 * theirs:.1f} ms in PyClaw")
    rows.append(("shock tube, over PyClaw's speed", theirs / ours, ">", 7))
    rows.append((f"  on {fewest} cells, which match its error", theirs / coarse, ">", 7))
    rows.append(("its error, over PyClaw's", errors[0] / errors[1], "<", 1))
    return verdict([*rows, ("  with PyClaw given our limiter", errors[0] / errors[2], "<", 1)])


if __name__ == "__main__":
    sys.exit(main())
