//! The profiles of JAX.

use serde_json::json;

use crate::support::assert_contains;
use crate::support::fixture::Fixture;
use crate::support::kineto::training;
use crate::support::runs::picked;
use crate::support::xplane::two_steps;

#[test]
fn hlo_names_modules_shapes_and_steps_fill_the_same_tables() {
    let fixture = Fixture::new();
    fixture.put("t.xplane.pb", two_steps());
    let rows = |command: &str, keys| picked(&fixture.json(&format!("{command} t.xplane.pb")), keys);
    assert_eq!(
        rows("operators", "name calls gpu_ns"),
        json!([["jit_f/dot.1", 2, 40_000], ["(no operator)", 0, 20_000]])
    );
    assert_eq!(
        rows("operators --by module", "name")[0],
        json!(["jit(f)/dot_general"])
    );
    assert_eq!(
        rows("operators --by shape", "shape source flops")[0],
        json!(["bf16[8,4] → bf16[8,4]", "f.py:12", null])
    );
    assert_eq!(
        rows("steps", "step start_ns compute_ns copy_ns")[1],
        json!([41, 1_700_000_000_000_100_000_i64, 20_000, 10_000])
    );
}

#[test]
fn the_json_that_jax_writes_beside_it_is_left_out() {
    let fixture = Fixture::new();
    fixture.put("run/node0.xplane.pb", two_steps());
    training().write(&fixture, "run/node0.trace.json");
    let info = fixture.json("info run");
    assert_eq!(
        [&info["format"], &info["left_out"][0]["path"]],
        ["xplane", "node0.trace.json"]
    );
}

#[test]
fn a_cut_file_keeps_its_whole_planes() {
    let fixture = Fixture::new();
    let whole = two_steps();
    fixture.put("t.xplane.pb", &whole[..whole.len() - 30]);
    assert_contains(
        &fixture.run("operators t.xplane.pb").stderr,
        "Files end early",
    );
}
