//! Live registers, spills, and following a value.

use std::collections::BTreeSet;

use egui::Key;
use serde_json::json;
use wavelens::analysis::thread::flow::Flow;
use wavelens::analysis::thread::registers::RegisterUse;

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::{Fixture, column};

const PROGRAM: [&str; 8] = [
    "v_mov_b32 v1, 0",
    "global_load_dwordx2 v[2:3], v0, s[0:1]",
    "v_add_f32 v1, v1, v2",
    "scratch_store_dword off, v3, off offset:4",
    "s_cbranch_scc1 65532",
    "v_accvgpr_write_b32 a0, v1",
    "global_store_dword v0, a0, s[0:1]",
    "s_endpgm",
];

#[test]
fn a_value_is_live_round_its_loop_until_its_last_read() {
    let fixture = Fixture::running(9, &PROGRAM);
    let rows = fixture.json("registers TRACE");
    assert_eq!(column(&rows, "vgprs"), json!([1, 1, 2, 4, 3, 2, 2, 1, 0]));
    assert_eq!(column(&rows, "agprs"), json!([0, 0, 0, 0, 0, 0, 0, 1, 0]));
    assert_eq!(column(&rows, "sgprs"), json!([2, 2, 2, 2, 2, 2, 2, 2, 0]));
    assert_eq!(
        fixture.json("sql TRACE SELECT/**/line/**/FROM/**/registers/**/WHERE/**/spill"),
        json!([{"line": 4}])
    );
}

#[test]
fn the_registers_that_the_code_names_decide_the_waves() {
    let note = |last: u32| {
        Fixture::running(9, &[&format!("v_mov_b32 v{last}, v0")])
            .run("registers TRACE")
            .stderr
    };
    assert_contains(&note(63), "room for all 8 waves");
    assert_contains(
        &note(168),
        "allows 2 waves a SIMD, and the peak alone would allow 8. One more fits with 168 registers.",
    );
}

#[test]
fn liveness_of_random_code_equals_a_search_of_all_paths() {
    const LINES: usize = 24;
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..30 {
        // Each line adds two registers into a third, or branches to a line.
        let adds = Vec::from_iter((0..LINES).map(|_| [(); 3].map(|()| rng.u8(..8))));
        let targets =
            Vec::from_iter((0..LINES).map(|_| (rng.u8(..4) == 0).then(|| rng.usize(..LINES))));
        let text_of = |at: usize| match targets[at] {
            Some(target) => format!(
                "s_cbranch_scc1 {}",
                (target as i16 - at as i16 - 1).cast_unsigned()
            ),
            None => format!(
                "v_add_f32 v{}, v{}, v{}",
                adds[at][0], adds[at][1], adds[at][2]
            ),
        };
        let is_live = |register: u8, start: usize| {
            let mut seen = BTreeSet::new();
            let mut pending = vec![start];
            while let Some(at) = pending.pop() {
                match targets.get(at).filter(|_| seen.insert(at)) {
                    Some(Some(target)) => pending.extend([*target, at + 1]),
                    Some(None) if adds[at][1..].contains(&register) => return true,
                    Some(None) if adds[at][0] != register => pending.push(at + 1),
                    _ => {}
                }
            }
            false
        };
        let program = Vec::from_iter((0..LINES).map(text_of));
        let thread =
            Fixture::running(9, &Vec::from_iter(program.iter().map(String::as_str))).open();
        let live = RegisterUse::of(&thread, &Flow::of(&thread)).live;
        for at in 0..LINES {
            assert_eq!(
                live[at + 1].vgprs as usize,
                (0..8).filter(|&register| is_live(register, at)).count(),
                "line {at} of {program:#?}"
            );
        }
    }
}

#[test]
fn a_click_on_an_operand_shows_its_writers_and_readers() {
    let fixture = Fixture::running(9, &PROGRAM);
    let mut driver = Driver::roomy(&fixture);
    let text = driver.rect_of("Sort by Instruction");
    let second_operand = text.left() + 7.2 * "v_add_f32 v1, v".len() as f32;
    driver.click(egui::pos2(second_operand, driver.isa_row(3).center().y));
    let value = driver.document().selection.def_use.clone().unwrap();
    assert_eq!(value.writers, BTreeSet::from([1, 3]));
    assert_eq!(value.readers, BTreeSet::from([3, 6]));
    driver.assert_shows(&["V1 IS WRITTEN BY"]);
    driver.press(&[Key::Escape]);
    assert_eq!(driver.document().selection.def_use, None);
}
