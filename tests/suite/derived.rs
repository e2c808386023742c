//! The language of derived counters.

use proptest::prelude::*;
use serde_json::json;
use wavelens::analysis::thread::counters::Counters;
use wavelens::analysis::thread::derived::{Derived, derive};
use wavelens::trace::{Span, Time};

use crate::support::fixture::Fixture;

fn derived_on(fixture: &Fixture, text: &str) -> Derived {
    let thread = fixture.open();
    derive(text, &Counters::of(&thread), &thread.details.clocks)
}

/// At the four sample times.
fn values(derived: &Derived, name: &str) -> [f32; 4] {
    let (_, curve) = derived
        .curves
        .iter()
        .find(|(other, _)| other == name)
        .unwrap_or_else(|| panic!("{name}: {:?}", derived.faults));
    [1000, 1100, 1200, 1300]
        .map(|time| (curve.over(Span::instant(Time(time))).max * 100.0).round() / 100.0)
}

#[test]
fn the_built_in_counters_exist_where_their_inputs_do() {
    let derived = derived_on(&Fixture::new().with_activity(), "");
    assert_eq!(
        derived
            .curves
            .iter()
            .map(|(name, _)| name)
            .collect::<Vec<_>>(),
        ["MFMA_util", "VALU_util", "LDS_util"]
    );
    assert_eq!(derived.faults, []);
    assert_eq!(values(&derived, "VALU_util"), [5.0, 40.0, 5.0, 10.0]);
    assert_eq!(values(&derived, "MFMA_util"), [5.0, 25.0, 0.0, 0.0]);
    assert_eq!(values(&derived, "LDS_util"), [5.0, 15.0, 0.0, 0.0]);
}

#[test]
fn tflops_come_from_the_clock_pairs() {
    let rows = [1000, 1100, 1200, 1300].map(|time| json!([time, time, 0, 0, 0, 1, 0]));
    let fixture = Fixture::new().with_counters(&["SQ_INSTS_VALU_MFMA_MOPS_F16"], json!(rows));
    // 100 cycles at 2 GHz are 50 ns.
    assert_eq!(
        values(&derived_on(&fixture, ""), "F16_TFLOPS"),
        [10.24, 11.26, 12.29, 13.31]
    );
}

#[test]
fn operators_functions_and_axes_work_as_documented() {
    let fixture = Fixture::new().with_activity();
    let nothing = f32::NAN;
    for (expression, expected) in [
        ("1 + 2 * 3 - -4 / 2", [9.0; 4]),
        ("1 | 0 & 0", [1.0; 4]),
        (
            "_valu > 15 & _valu <= 20 | _valu == 10",
            [1.0, 0.0, 1.0, 1.0],
        ),
        ("min(_valu, 15, 2E1) + max(1, 2)", [12.0, 17.0, 12.0, 17.0]),
        (
            "mean[ACTIVE_INST_VALU, axis=[se, WGP]] * NUM_CU",
            [10.0, 80.0, 10.0, 20.0],
        ),
        ("max[SQ_ACTIVE_INST_VALU] + min[_valu]", [60.0; 4]),
        (
            "select[ACTIVE_INST_VALU, 2, axis=CU]",
            [0.0, 30.0, 10.0, 0.0],
        ),
        ("select[_valu, -1] + sum[INSTS_SALU:4]", [27.0; 4]),
        ("select[_valu, 1:4:2]", [80.0, 20.0, nothing, nothing]),
        (
            "remove[(_valu * 2), 0, axis=3]",
            [160.0, 20.0, 40.0, nothing],
        ),
        ("delta[_valu]", [70.0, -70.0, 10.0, nothing]),
        (
            "SCLOCK + linear(NUM_SAMPLES)",
            [1000.0, 1101.0, 1202.0, 1303.0],
        ),
        ("1 / (_valu - 10) * 70", [nothing, 1.0, nothing, 7.0]),
    ] {
        let text = format!(
            "\u{feff}x := {expression} # note\r\n\n_valu := sum[ACTIVE_INST_VALU, axis=CU]"
        );
        let found = values(&derived_on(&fixture, &text), "x");
        assert_eq!(
            format!("{found:?}"),
            format!("{expected:?}"),
            "{expression}"
        );
    }
}

#[test]
fn a_value_for_each_cu_gives_ten_curves_at_most_and_a_name_replaces_a_built_in_one() {
    let derived = derived_on(
        &Fixture::new().with_activity(),
        "x := BUSY_CU_CYCLES\nVALU_util := 3",
    );
    assert_eq!(
        derived
            .curves
            .iter()
            .filter(|(name, _)| name.starts_with("x CU"))
            .count(),
        10
    );
    assert_eq!(
        (values(&derived, "x CU 2"), values(&derived, "VALU_util")),
        ([0.0, 100.0, 50.0, 0.0], [3.0; 4])
    );
}

#[test]
fn a_fault_names_its_line_and_column_and_costs_only_its_own_counter() {
    let fixture = Fixture::new().with_activity();
    for (text, column, message) in [
        ("x = 1", 1, "expected `name := expression`"),
        ("x := 1 + * 2", 10, "expected a number, a name or `(`"),
        ("x := (1 + 2", 12, "expected an operator or `)`"),
        (
            "x := 1 2",
            8,
            "expected an operator, or the end of the line",
        ),
        (
            "x := sum[SCLOCK, axis=SIMD]",
            23,
            "expected XCC, SE, CU or TIME",
        ),
        (
            "x := 2 * BUSY",
            10,
            "BUSY is neither defined nor recorded in this trace",
        ),
        ("x := 1 + x", 10, "x depends on itself"),
        (
            "x := SCLOCK + delta[SCLOCK]",
            13,
            "the two sides have 4 and 3 values along TIME",
        ),
        (
            "x := select[SCLOCK, 4]",
            6,
            "there is no position 4 among the 4 along TIME",
        ),
        ("x := total[SCLOCK]", 6, "expected sum[ ]"),
        (
            "x := linear(1E18)",
            6,
            "this gives 1 × 1 × 1 × 1000000000000000000 values",
        ),
    ] {
        let derived = derived_on(&fixture, &format!("good := 1\n{text}"));
        let [fault] = &derived.faults[..] else {
            panic!("{text}: {:?}", derived.faults)
        };
        assert!(
            (fault.line, fault.column) == (2, column) && fault.message.starts_with(message),
            "{text}: {fault:?}"
        );
        assert_eq!(values(&derived, "good"), [1.0; 4]);
    }
}

#[test]
fn no_text_panics_and_every_fault_lies_in_it() {
    let thread = Fixture::new().with_activity().open();
    let counters = Counters::of(&thread);
    let words = [
        "x", "y", ":=", "\n", "(", ")", "[", "]", ",", "sum", "select", "delta", "max", "axis=",
        "CU", "-", "1", ":", "é", "SCLOCK", "*",
    ];
    let check = |text: &str| {
        for fault in derive(text, &counters, &thread.details.clocks).faults {
            assert!(fault.column <= text.lines().nth(fault.line - 1).unwrap().chars().count() + 1);
        }
    };
    proptest!(|(parts in prop::collection::vec(prop::sample::select(words.to_vec()), 0..16))| check(&format!("x := {}", parts.concat())));
    check(&format!("x := {}1", "(".repeat(100_000)));
    check(
        &(0..5000)
            .map(|index| format!("_{index} := _{} + 1\n", index + 1))
            .collect::<String>(),
    );
}
