"""Engines at a microphone."""

import math

import numpy as np
import pytest
from pytest import approx

import enginelab as el
from enginelab import Controls
from enginelab.acoustics import level, orders, spectrogram, spectrum

EXHAUST = {"exhaust": 1}


@pytest.fixture(scope="module")
def note():
    return el.sound("k20a", 4000, duration_s=0.3, distance_m=EXHAUST)


def half_orders(sound):
    """The strongest of them, in dB against the strongest order of all."""
    levels = orders(sound)
    return float(levels[::2].max() - levels.max())


def test_it_is_pascals_at_48_khz_with_the_speed_beside_it(note):
    assert note.size == 14_400 and note.units == "Pa" and np.diff(note.time) == approx(1 / 48_000)
    assert note.engine_speed.values == approx(4000, rel=1e-4) and note.crank_turns[-1] == approx(20, abs=0.01)


def test_even_firing_has_no_half_orders_and_uneven_firing_has(note):
    assert half_orders(note) < -40 and float(orders(note).idxmax()) % 2 == 0
    assert half_orders(el.sound("cp2", 4000, duration_s=0.2)) > -10
    assert half_orders(el.sound("k20a", 4000, duration_s=0.2, cut_cylinder=2)) > -15


def test_twice_the_distance_is_6_db_less_and_later(note):
    far = el.sound("k20a", 4000, duration_s=0.3, distance_m={"tip": 2})
    assert level(note) - level(far) == approx(6.02, abs=0.05)
    near, far = (el.sound("cp2", 3000, controls=Controls(), duration_s=0.1, distance_m=metres) for metres in (1, 11))
    late = round(11 / 346.15 * 48_000) - round(1 / 346.15 * 48_000)
    assert not far[:late].any() and 11 * far.values[late:] == approx(near.values[:-late], abs=1e-6)


def test_outlets_add_up():
    def heard(**distances):
        return el.sound("rd350lc", 5000, controls=Controls(throttle=1), duration_s=0.1, distance_m=distances).values

    alone = heard(intake=3) + heard(**{"outlet 1": 1}) + heard(**{"outlet 2": 2})
    assert heard(intake=3, exhaust=1, **{"outlet 2": 2}) == approx(alone, abs=1e-3 * alone.std())


def test_the_firing_order_is_as_loud_as_a_monopole_with_the_tailpipes_flow(note):
    cell = el.simulate("k20a", 4000, cycles=1).isel(cycle=0, cell=-1)
    flow = cell.duct_velocity.values * math.pi / 4 * float(cell.diameter) ** 2
    amplitude = 1.184 * (math.tau * 4000 / 30) * 2 * abs(np.fft.rfft(flow)[4]) / len(flow) / (4 * math.pi)
    assert float(orders(note).sel(order=2)) == approx(20 * math.log10(amplitude / 2**0.5 / 2e-5), abs=0.3)


def test_cycles_follow_each_other_without_a_click_or_a_whistle(note):
    period = 1440  # samples
    assert abs(note.values[period:] - note.values[:-period]).max() < 0.05 * abs(note.values).max()
    levels = spectrum(note)
    assert levels.sel(frequency=slice(16_000, None)).max() < levels.max() - 90


def test_variability_makes_cycles_differ_and_a_seed_repeats_them(note):
    first, again, other = (
        el.sound("k20a", 4000, duration_s=0.15, distance_m=EXHAUST, variability=True, seed=seed) for seed in (1, 1, 2)
    )
    assert first.equals(again) and not first.equals(other)
    assert half_orders(first) > half_orders(note) + 10


def test_packing_takes_the_rasp_and_leaves_the_boom(note):
    lost = orders(note, highest=30) - orders(
        el.sound("k20a", 4000, duration_s=0.3, distance_m=EXHAUST, packed=True), highest=30
    )
    assert 0 < lost.sel(order=2) < 1.5 and lost.sel(order=30) > 15


def test_listening_changes_no_bit_of_the_run_and_cutting_it_none_of_the_sound():
    blip, heard = Controls(throttle=0.4), []
    first = el.Simulator("cp2", 3000, record="totals")
    twins = first.fork(), first.fork()
    first.step(0.2, blip)
    for twin, script in zip(twins, ([(0.2, blip)], lambda _: blip), strict=True):
        heard.append(el.sound(twin, controls=script, duration_s=0.2 if callable(script) else None))
        assert twin._runner.state.cells.pressure.tobytes() == first._runner.state.cells.pressure.tobytes()
    assert heard[0].equals(heard[1])


def test_an_engine_is_silent_until_it_starts_and_loud_on_its_limiter():
    script = [(0.1, Controls()), (0.7, Controls(starter=True)), (1.0, Controls(throttle=1))]
    start = el.sound("cp2", controls=script)
    assert start.size == 86_400 and level(start[:4000]) < 60 and level(start[-9600:]) > 105
    assert float(start.engine_speed[-9600:].mean()) == approx(el.Engine.load("cp2").ecu.rev_limit_rpm, rel=0.05)


def test_the_note_of_a_run_up_follows_the_speed():
    ramp = Controls(throttle=1, hold_rpm=4000, ramp_rpm_s=2000)
    sound = el.sound("bench_four", 2000, controls=ramp, duration_s=1)
    levels = spectrogram(sound).sel(time=slice(0.2, None))
    order = levels.idxmax("frequency") / (levels.engine_speed / 60)
    assert abs(order / 2 - (order / 2).round()).max() < 0.15
    ax = el.plot.spectrogram(sound)
    assert "3000" in [label.get_text() for label in ax.child_axes[0].get_xticklabels()]


def test_a_vehicle_is_heard_through_a_gear_change_even_if_it_is_retuned():
    bike = el.Simulator("mt07", speed_kmh=50, gear=1)

    def rider(simulator):
        if simulator.time == 0.1:
            simulator.retune({"gearbox.shift_style": "sequential"})
        return Controls(throttle=0.4, gear=1 if simulator.time < 0.2 else 2)

    sound = el.sound(bike, controls=rider, duration_s=0.8)
    history = bike.history().isel(time=slice(1, -1))
    assert set(history.gear.values) >= {1, 2}
    assert sound.engine_speed.interp(time=history.time).values == approx(history.engine_speed.values, rel=0.03)
    assert level(sound[-4800:]) > 90


def test_a_vehicle_is_heard_from_the_gear_that_it_starts_in():
    sound = el.sound("mt07", controls=Controls(throttle=0.2), duration_s=0.02, speed_kmh=50, gear=1)
    assert float(sound.engine_speed.median()) == approx(el.Simulator("mt07", speed_kmh=50, gear=1).rpm, rel=0.05)


def test_an_engine_that_is_retuned_or_settled_meanwhile_keeps_its_time():
    held = Controls(throttle=1, hold_rpm=6000)

    def tuner(simulator):
        if simulator.time == 0.1:
            simulator.retune({"exhaust.primary_length_mm": 400})
        if simulator.time == 0.15:
            simulator.settle(held)
        return held

    sound = el.sound("cp2", 6000, controls=tuner, duration_s=0.3)
    assert sound.size == 14_400 and all(100 < level(part) < 130 for part in (sound[4800:7200], sound[-2400:]))


def test_a_turbo_engine_is_heard_at_its_compressor_and_the_lumped_model_at_all():
    assert (
        50
        < level(el.sound("l15b7", 3000, controls=Controls(throttle=1), duration_s=0.2, distance_m={"compressor": 1}))
        < 110
    )
    assert float(orders(el.sound("k20a", 3000, duration_s=0.2, gas_model="lumped")).idxmax()) == 2


def test_closed_tubes_caps_and_loops_are_heard():
    tube = {"kind": "tube", "length_mm": 300, "diameter_mm": 40}
    parts = {
        "primary": tube,
        "balance": {**tube, "kind": "h_pipe"},
        "second": tube,
        "quarter": {**tube, "kind": "resonator"},
        "third": tube,
        "split": {"kind": "splitter"},
        "blind": tube,
        "end": {"kind": "cap"},
        "tail": {**tube, "after": "split"},
        "tip": {"kind": "outlet"},
    }
    engine = el.Engine.load("cp2").replace({"exhaust": {"parts": parts}})
    assert 90 < level(el.sound(engine, 5000, controls=Controls(throttle=1), duration_s=0.1)) < 135


def test_an_impulse_response_is_applied_only_if_it_is_given(note):
    echo = np.zeros(1441)
    echo[[0, 1440]] = 1, 0.5  # a cycle later, and so in phase
    echoed = el.sound("k20a", 4000, duration_s=0.3, distance_m=EXHAUST, impulse_response=echo)
    assert level(echoed[:1440]) - level(note[:1440]) == approx(20 * math.log10(1.5), abs=0.1)


def test_plots_show_the_figures(note):
    ax = el.plot.spectrum(note, "A", label="one")
    assert f"{level(note, 'A'):.0f} dB(A)" in ax.get_title("left") and "plane-wave limit" in ax.texts[0].get_text()
    ax = el.plot.orders(note, ax=el.plot.orders(note / 2))
    quiet, loud = ([bar.get_y() + bar.get_height() for bar in bars] for bars in ax.containers)
    assert loud == approx(orders(note).values) and loud[3] - quiet[3] == approx(6.02, abs=0.01)


@pytest.mark.parametrize(
    "subject, options, words",
    [
        ("k20a", {"rpm": 3000, "duration_s": 121}, "duration_s = 121\nThis must be from 0.01 to 120"),
        ("k20a", {"controls": [(100, Controls()), (21, Controls())]}, "the limit is 120 s"),
        ("k20a", {"rpm": 3000, "distance_m": 0}, 'at the outlet "tip"'),
        ("k20a", {"rpm": 3000, "distance_m": {"intake": 0.01}}, "distance_m['intake'] = 0.01"),
        ("k20a", {"rpm": 3000, "distance_m": {"exaust": 1}}, "Did you mean exhaust?"),
        ("k20a", {"rpm": 3000, "distance_m": math.nan}, "Give metres"),
        ("k20a", {"rpm": 3000, "distance_m": {}}, "Nothing would be heard"),
        ("k20a", {"rpm": 3000, "impulse_response": []}, "It is empty"),
        ("k20a", {"rpm": 3000, "packed": "tailpipe"}, "no such silencer"),
        ("k20a", {"rpm": 3000, "throtle": 1}, "Did you mean throttle?"),
        ("k20a", {}, "rpm\nThis is missing"),
        ("k20a", {"controls": [Controls()]}, "Give (seconds, Controls(...))"),
        ("k20a", {"controls": [(1, Controls())], "duration_s": 1}, "has its own times"),
        ("k20a", {"controls": Controls(), "throttle": 1}, "belongs in Controls(throttle=...)"),
        ("k20a", {"controls": lambda _: None}, "Give Controls(throttle=...)"),
        ("mt07", {}, "controls is missing"),
        ("simple_sedan", {"controls": Controls()}, "makes no sound"),
    ],
)
def test_bad_input_is_named(subject, options, words):
    with pytest.raises(el.InputError) as refusal:
        el.sound(subject, **options)
    assert words in str(refusal.value)
