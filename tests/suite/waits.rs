//! Which operations each wait retires, in each generation, and what is charged to them.

use serde_json::{Value, json};

use crate::support::fixture::{FIRST_WAVE, Fixture};

/// Each wait's line with an operation's, or `-`, and a `*` where its stall is charged.
fn pairs(fixture: &Fixture) -> String {
    let pair = |row: &Value| {
        let wait = row["wait_line"].as_u64().unwrap();
        let stall = row["stall"].as_u64().unwrap();
        assert!(stall == 0 || stall == 10 * wait, "{row}");
        format!(
            "{wait}:{}{}",
            row["memory_line"].to_string().replace("null", "-"),
            if stall > 0 { "*" } else { "" }
        )
    };
    fixture
        .json("waits TRACE")
        .as_array()
        .unwrap()
        .iter()
        .map(pair)
        .collect::<Vec<_>>()
        .join(" ")
}

fn rebuilt(gfxip: u32, program: &str) -> String {
    pairs(&Fixture::running(
        gfxip,
        &program.split("; ").collect::<Vec<_>>(),
    ))
}

#[test]
fn gfx9_counts_loads_and_stores_together_and_retires_the_oldest() {
    let program = "buffer_load v0; global_store v1; ds_read v2; scratch_load v3; s_waitcnt vmcnt(1); \
        s_waitcnt vmcnt(1); s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";
    assert_eq!(rebuilt(9, program), "5:1 5:2* 6:-* 7:3 7:4*");
}

#[test]
fn scalar_and_flat_operations_finish_in_any_order() {
    assert_eq!(
        rebuilt(
            9,
            "ds_read v0; s_load s0; s_waitcnt lgkmcnt(1); s_waitcnt lgkmcnt(0)"
        ),
        "3:-* 4:1 4:2*"
    );
    let flat = "flat_load v0; buffer_load v1; s_waitcnt vmcnt(1); s_waitcnt lgkmcnt(0); s_waitcnt vmcnt(0)";
    assert_eq!(rebuilt(9, flat), "3:-* 4:1* 5:2*");
}

#[test]
fn gfx10_and_11_count_stores_apart() {
    let program = "global_load v0; global_store v1; flat_store v2; s_waitcnt vmcnt(0); s_waitcnt_depctr 0xfffe; \
        s_waitcnt_vscnt null, 0x0; ds_load v3; s_sendmsg_rtn_b32 s0; s_waitcnt lgkmcnt(0)";
    for gfxip in [10, 11] {
        assert_eq!(rebuilt(gfxip, program), "4:1* 6:2 6:3* 9:7 9:8*");
    }
    assert_eq!(
        rebuilt(11, "ds_load v3; s_sendmsg_rtn_b32 s0; s_waitcnt lgkmcnt(2)"),
        "3:1*"
    );
}

#[test]
fn gfx12_has_a_counter_for_each_kind() {
    let program = "global_load v0; global_load v1; ds_load v2; s_load s0; global_wb; global_prefetch_b8 v0; \
        s_wait_loadcnt_dscnt 0x100; s_wait_kmcnt 0x0; s_wait_alu 0xfffe; s_wait_storecnt 0x0; s_wait_loadcnt 0x0";
    assert_eq!(rebuilt(12, program), "7:1 7:3* 8:4* 10:5* 11:2*");
    let atomics = "global_atomic_add_u32 v0; global_atomic_add_u32 v1 glc; buffer_gl0_inv; image_load v2; \
        s_waitcnt vmcnt(1); s_waitcnt_vscnt null, 0x0";
    assert_eq!(rebuilt(11, atomics), "5:2* 6:1*");
    let rare = "image_bvh_intersect_ray v0; tensor_load_to_lds s0; global_load_async_to_lds_b32 v0; ds_param_load v1; \
        s_wait_loadcnt 0x0; s_wait_tensorcnt 0x0; s_wait_expcnt 0x0; s_wait_idle";
    assert_eq!(rebuilt(12, rare), "5:-* 6:2* 7:4* 8:1 8:3*");
}

#[test]
fn a_files_own_list_wins_where_the_rules_give_another() {
    let fixture = Fixture::running(
        9,
        &[
            "image_load v0",
            "buffer_load v1",
            "s_waitcnt vmcnt(1)",
            "s_waitcnt vmcnt(0)",
        ],
    );
    let reproduced = |fixture: &Fixture| {
        let info = fixture.json("info TRACE");
        json!([
            info["wait_lists"],
            info["wait_lists_not_reproduced"],
            info["warnings"].as_array().unwrap().len()
        ])
    };
    assert_eq!(
        (pairs(&fixture), reproduced(&fixture)),
        ("3:-* 4:2*".into(), json!([0, 0, 0]))
    );
    fixture.edit(FIRST_WAVE, |file| {
        file["wave"]["waitcnt"] = json!([[4, [[2, 0]]]])
    });
    assert_eq!(reproduced(&fixture), json!([1, 0, 0]));
    fixture.edit(FIRST_WAVE, |file| {
        file["wave"]["waitcnt"] = json!([[3, [[1, 0]]], ["x"], [4, [[2, 0]]]])
    });
    assert_eq!(
        (pairs(&fixture), reproduced(&fixture)),
        ("3:1* 4:2*".into(), json!([1, 1, 1]))
    );
}

#[test]
fn all_waves_add_up_and_a_range_keeps_the_waits_in_it() {
    let fixture = Fixture::new();
    let row = |count: u64| json!([{"wait_line": 2, "memory_line": 1, "count": count, "stall": 200 * count, "mean_lead": 4}]);
    assert_eq!(fixture.json("waits TRACE"), row(4));
    assert_eq!(fixture.json("waits TRACE --range 220..620"), row(2));
    assert_eq!(fixture.json("waits TRACE --se 10"), row(1));
    fixture
        .run("waits TRACE --se 3")
        .assert_refused(1, "no SE 3. It has 0, 10.");
}

#[test]
fn without_a_recorded_stall_the_duration_counts() {
    let fixture = Fixture::running(9, &["buffer_load v0", "s_waitcnt vmcnt(0)"]);
    fixture.edit(FIRST_WAVE, |file| {
        file["wave"]["instructions"][1][2] = json!(0)
    });
    assert_eq!(pairs(&fixture), "2:1");
    fixture.edit("filenames.json", |index| {
        index
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key == "wave_filenames")
    });
    assert_eq!(pairs(&fixture), "2:1*");
}
