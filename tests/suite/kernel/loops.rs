//! Loops, against their definition and against figures worked out by hand.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use wavelens::analysis::thread::flow::{Flow, loop_costs};
use wavelens::panels::thread::flame::FlamePanel;
use wavelens::state::thread::SelectionCommand;
use wavelens::trace::Progress;
use wavelens::trace::thread::Subset;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::runs::picked;

/// Each step takes 4 cycles.
fn running(program: &[&str], lines: &[i64]) -> Fixture {
    Fixture::of_waves(program, &[lines.iter().map(|&line| [line, 0, 4]).collect()])
}

fn loops_of(fixture: &Fixture) -> Value {
    picked(
        &fixture.json("loops TRACE"),
        "first_line last_line depth iterations cycles",
    )
}

const ADD: &str = "v_add_f32 v0, v0, v1";
/// Its target is not known until a wave takes it.
const BRANCH: &str = "s_cbranch_scc1 somewhere";

#[test]
fn nested_and_rotated_loops_and_two_back_edges() {
    let nested = running(
        &[ADD, ADD, ADD, BRANCH, BRANCH, "s_endpgm"],
        &[1, 2, 3, 4, 3, 4, 5, 2, 3, 4, 5, 6],
    );
    assert_eq!(
        loops_of(&nested),
        json!([[2, 5, 1, 2, 40], [3, 4, 2, 3, 24]])
    );
    let rotated = running(
        &["s_branch somewhere", ADD, ADD, BRANCH, "s_endpgm"],
        &[1, 3, 4, 2, 3, 4, 2, 3, 4, 5],
    );
    assert_eq!(loops_of(&rotated), json!([[2, 4, 1, 3, 32]]));
    let continued = running(
        &[ADD, BRANCH, ADD, BRANCH, "s_endpgm"],
        &[1, 2, 1, 2, 3, 4, 1, 2, 3, 4, 5],
    );
    assert_eq!(loops_of(&continued), json!([[1, 4, 1, 3, 40]]));
    assert_eq!(
        continued.json("sql TRACE SELECT/**/iterations/**/FROM/**/loops"),
        json!([{"iterations": 3}])
    );
    let report = rotated.json("report TRACE");
    assert_eq!(
        picked(&report["phases"], "phase share"),
        json!([["Prologue", 0.1], ["Main loop", 0.8], ["Epilogue", 0.1]])
    );
}

#[test]
fn the_two_tokens_of_a_barrier_make_no_loop_and_one_iteration() {
    let fixture = running(&["s_barrier", ADD, BRANCH], &[1, 1, 2, 3, 1, 1, 2, 3]);
    assert_eq!(loops_of(&fixture), json!([[1, 3, 1, 2, 32]]));
}

#[test]
fn a_jump_back_that_is_taken_once_on_the_way_out_is_no_loop() {
    let fixture = running(
        &[
            "s_branch somewhere",
            ADD,
            "s_endpgm",
            ADD,
            "s_branch somewhere",
        ],
        &[1, 4, 5, 2, 3],
    );
    assert_eq!(loops_of(&fixture), json!([]));
}

/// The lines that can be reached from `start` along `steps`, without passing `barred`.
fn reached(steps: &BTreeSet<(i64, i64)>, start: i64, barred: i64) -> BTreeSet<i64> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(line) = pending.pop() {
        if line != barred && reached.insert(line) {
            pending.extend(
                steps
                    .iter()
                    .filter(|step| step.0 == line)
                    .map(|step| step.1),
            );
        }
    }
    reached
}

#[test]
fn the_loops_of_random_walks_are_their_natural_loops() {
    const LINES: i64 = 14;
    let mut rng = fastrand::Rng::with_seed(3);
    let mut found = 0;
    for _ in 0..40 {
        let targets =
            Vec::from_iter((0..=LINES).map(|_| (rng.u8(..3) == 0).then(|| rng.i64(1..=LINES))));
        let program = Vec::from_iter(
            targets[1..]
                .iter()
                .map(|target| if target.is_some() { BRANCH } else { ADD }),
        );
        let next = |&line: &i64| {
            Some(
                targets[line as usize]
                    .filter(|_| rng.bool())
                    .unwrap_or(line + 1),
            )
            .filter(|&next| next <= LINES)
        };
        let walk = Vec::from_iter(std::iter::successors(Some(1), next).take(300));
        let steps = BTreeSet::from_iter(walk.windows(2).map(|pair| (pair[0], pair[1])));
        let backwards = BTreeSet::from_iter(steps.iter().map(|&(from, to)| (to, from)));
        let mut bodies = BTreeMap::<i64, BTreeSet<i64>>::new();
        for &(from, head) in steps
            .iter()
            .filter(|&&(from, to)| !reached(&steps, 1, to).contains(&from))
        {
            bodies
                .entry(head)
                .or_default()
                .extend(reached(&backwards, from, head).into_iter().chain([head]));
        }
        let thread = running(&program, &walk).open();
        let flow = Flow::of(&thread);
        let costs = loop_costs(&thread, &flow, Subset::ALL, &Progress::default());
        assert_eq!(flow.loops.all.len(), bodies.len(), "{walk:?}");
        for (index, own) in flow.loops.all.iter().enumerate() {
            let body = &bodies[&(own.head as i64)];
            assert_eq!(
                &BTreeSet::from_iter(flow.loops.body(index).map(|row| row as i64)),
                body,
                "{walk:?}"
            );
            assert_eq!(
                costs.loops[index].cycles,
                4 * walk.iter().filter(|line| body.contains(line)).count() as i64
            );
            found += 1;
        }
    }
    assert!(found > 30, "{found}");
}

#[test]
fn pc_samples_have_loops_and_compare() {
    let with_samples = |in_loop: u64| {
        let fixture = Fixture::new().without_waves();
        fixture.edit("filenames.json", |index| index["pc_sampling"] = json!(true));
        let row = |line: u64, text: &str, issued: u64| {
            json!([text, 0, line, "", 1, 4 * line, 0, issued, []])
        };
        fixture.write("code.json", &json!({
            "header": ["ISA", "_", "LineNumber", "Source", "Codeobj", "Vaddr", "PC_Stalled", "PC_Issued", "Stall_Reasons"],
            "code": [row(0, "; k", 0), row(1, "s_mov_b32 s0, 0", 100), row(2, ADD, in_loop), row(3, "s_cbranch_scc1 65534", 0), row(4, "s_endpgm", 0)],
        }));
        fixture
    };
    let before = with_samples(300);
    assert_eq!(
        picked(
            &before.json("loops TRACE"),
            "first_line last_line samples share iterations"
        ),
        json!([[2, 3, 300, 0.75, null]])
    );
    assert_eq!(before.json("report TRACE")["limiter"], Value::Null);
    let after = with_samples(100);
    let diff = |flags: &str| format!("diff TRACE {} {flags}", after.folder.display());
    assert_eq!(
        picked(&before.json(&diff("--by loop")), "share_a share_b"),
        json!([[0.75, 0.5]])
    );
    assert_eq!(
        picked(
            &before.json(&diff("--by type")),
            "type share_change significant"
        ),
        json!([["Scalar", 0.25, true], ["Vector ALU", -0.25, true]])
    );
    assert_eq!(
        before.run(&diff("--by loop --fail-above 5")).status,
        Some(1)
    );
}

#[test]
fn a_loop_folds_and_unfolds_for_a_line_inside_it() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    let heading = "Main loop, 3 to 5: 23.5% · 8 iterations of 48 cyc";
    let unfolded = driver.document().listing.order.count();
    driver.click_on(heading);
    assert_eq!(driver.document().listing.order.count(), unfolded - 3);
    driver.session().apply(SelectionCommand::RevealLine(4));
    assert_eq!(driver.document().listing.order.count(), unfolded);
}

#[test]
fn without_source_lines_explorer_and_flame_go_by_loop() {
    let fixture = running(&[ADD, ADD, BRANCH, "s_endpgm"], &[1, 2, 3, 2, 3, 2, 3, 4]);
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Explorer");
    driver.assert_shows(&[
        "No instruction that ran has a source line.",
        "Main loop, 2 to 3 24 · 75.0%",
    ]);
    driver.click_tab("Flame");
    let frames = &driver.panel::<FlamePanel>().flame.latest().unwrap().0;
    let top = Vec::from_iter(
        frames[0]
            .children
            .iter()
            .map(|&child| (frames[child].name.as_str(), frames[child].weight)),
    );
    assert_eq!(
        top,
        [("Main loop, 2 to 3", 24), ("Prologue", 4), ("Epilogue", 4)]
    );
}
