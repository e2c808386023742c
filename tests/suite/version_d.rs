//! What only the files of 2026 have: markers, shader data, other-SIMD records and events. All are
//! made up here.

use egui::Key;
use serde_json::{Value, json};
use wavelens::panels::thread::flame::FlamePanel;
use wavelens::trace::Span;
use wavelens::trace::thread::{MarkKind, ThreadTrace};

use crate::support::driver::Driver;
use crate::support::fixture::{FIRST_WAVE, Fixture, column};

/// Records are a time and a value, on the first wave's slot. The file's columns are in an order of
/// their own.
fn with_shader_data(records: &[(i64, u32)]) -> Fixture {
    let fixture = Fixture::new();
    let rows: Value = records
        .iter()
        .map(|(time, value)| json!([value, time, 0, 0, 1, 0]))
        .collect();
    fixture.write(
        "shaderdata_0_0.json",
        &json!({"records": rows, "records_schema": ["value", "time", "simd", "wave_id", "cu", "flags"]}),
    );
    fixture.edit("filenames.json", |index| {
        index["shaderdata_filenames"] = json!({"0": [["shaderdata_0_0.json", 0, 0]]})
    });
    fixture
}

fn with_markers(records: &[(i64, u32)]) -> Fixture {
    let fixture = with_shader_data(records);
    fixture.edit("code.json", |code| {
        code["sqtt_funcmap"] = json!([
            [3, 1, "K", "_Z4tinyPf", "", 0],
            [3, 2, "U", "load", "tiny.hip:2", 0],
            [3, 3, "F", "mma", "", 0],
            [3, 4, "P", "tick", "", 0],
            [9, 2, "U", "of another object", "", 0],
        ]);
        (code["sqtt_funcmap_payloads"], code["sqtt_funcmap_layout"]) =
            (json!([[3, 4, 1]]), json!([[3, 8, 0]]));
    });
    fixture
}

const CLOSE: u32 = 1;
const OPEN: u32 = 2;
/// The first comes before any token, and the third has a clock in its top bits.
const SCOPES: [(i64, u32); 7] = [
    (1002, 1 << 2 | OPEN),
    (1010, 2 << 2 | OPEN),
    (1212, 0xab << 24 | 3 << 2 | CLOSE | OPEN),
    (1250, 4 << 2),
    (1251, CLOSE),
    (1306, CLOSE),
    (1408, CLOSE),
];

fn marks(thread: &ThreadTrace) -> Vec<String> {
    let mut found = Vec::new();
    for (depth, &lane) in thread.details.slots[0].marks.iter().enumerate() {
        thread
            .trace
            .for_each_event(lane, Span::ALL, &mut |_, event| {
                let is_data = MarkKind::from_class(event.class).is_data();
                let name = if is_data {
                    event.name.to_string()
                } else {
                    thread.details.marks[event.name as usize].name.clone()
                };
                found.push(format!(
                    "{depth} {name} {}+{}",
                    event.start.0, event.duration.0
                ));
            });
    }
    found
}

#[test]
fn markers_nest_and_a_payload_stays_data() {
    let thread = with_markers(&SCOPES).open();
    assert_eq!(
        marks(&thread),
        [
            "0 _Z4tinyPf 1002+406",
            "1 load 1010+202",
            "1 mma 1212+94",
            "2 tick 1250+0",
            "2 1 1251+0"
        ]
    );
    assert_eq!(
        (thread.trace.warnings(), thread.token_count()),
        (&[][..], 36)
    );
}

#[test]
fn unknown_unopened_and_unclosed_markers_are_reported_or_drawn() {
    let fixture = with_markers(&[(1010, CLOSE), (1020, 77 << 2 | OPEN)]);
    assert_eq!(marks(&fixture.open()), ["0 marker 77 1020+988"]);
    assert_eq!(
        column(&fixture.json("info TRACE")["warnings"], "kind"),
        json!(["marker_without_start", "unknown_marker"])
    );
}

#[test]
fn shader_data_are_ticks_beside_their_slot_in_both_timelines() {
    let fixture = with_shader_data(&[(1100, 0xbeef)]);
    let mut driver = Driver::roomy(&fixture);
    for view in [Key::C, Key::G] {
        driver.press(&[view]);
        assert!(
            driver.rows()[1].ends_with("SIMD 0/marks"),
            "{:?}",
            driver.rows()
        );
        driver.hover(driver.point(1, 100));
        driver.assert_shows(&["0x0000beef = 48879", "Shader data"]);
    }
}

#[test]
fn the_flame_graph_stacks_tokens_under_their_scopes() {
    let fixture = with_markers(&SCOPES);
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Flame");
    let weights = |driver: &Driver, names: [&str; 3]| {
        let frames = &driver.panel::<FlamePanel>().flame.latest().unwrap().0;
        names.map(|name| {
            frames
                .iter()
                .find(|frame| frame.name == name)
                .map(|frame| frame.weight)
        })
    };
    driver.choose("Stacking", "By marker, then source");
    assert_eq!(
        weights(&driver, ["load", "mma", "[no scope]"]),
        [Some(200), Some(96), Some(3 * 408)]
    );
    driver.choose("Stacking", "Markers of all waves");
    assert_eq!(
        weights(&driver, ["tiny", "mma", "tick"]),
        [Some(406), Some(94), None]
    );
}

#[test]
fn events_have_a_row_above_their_engine() {
    let fixture = Fixture::new();
    let dispatch = json!({"kind": "dispatch", "time": 1100, "kernel_name": "_Z4tinyPf", "vgprs": 96, "flags": 8,
        "thread_dim_x": 256, "thread_dim_y": 1, "thread_dim_z": 1});
    fixture.edit("occupancy.json", |it| {
        it["events"] = json!({"0": [dispatch, {"kind": "event", "type": 6, "time": 1500}]})
    });
    fixture.edit(FIRST_WAVE, |it| {
        (it["wave"]["workgroup_id"], it["wave"]["dispatcher"]) = (json!(42), json!(0x13))
    });
    let mut driver = Driver::roomy(&fixture);
    driver.assert_shows(&[
        "1 warning",
        "Workgroup 42",
        "Dispatcher micro engine 1, pipe 3",
    ]);
    driver.press(&[Key::G]);
    assert_eq!(driver.rows()[0], "SE 0/Events");
    driver.hover(driver.point(0, 100));
    driver.assert_shows(&[
        "tiny(float*)",
        "VGPRs 96",
        "Workgroup 256 × 1 × 1",
        "Flag scratch enabled",
    ]);
    driver.hover(driver.point(0, 500));
    driver.assert_shows(&["Packet loss"]);
}

#[test]
fn rdna_has_lanes_of_its_own_and_one_for_the_neighbour_simd() {
    let fixture = Fixture::running(
        11,
        &[
            "v_wmma_f32 v0",
            "ds_load v1",
            "s_waitcnt lgkmcnt(0)",
            "v_add v0",
        ],
    );
    let records = json!({"instructions_schema": ["category", "time", "duration"], "instructions": [[3, 1305, 20], [3, "x", 1]]});
    fixture.write("other_simd_se0_0.json", &records);
    fixture.edit("filenames.json", |index| {
        index["other_simd_filenames"] = json!({"0": [["other_simd_se0_0.json", 0, 0]]})
    });
    let mut driver = Driver::roomy(&fixture);
    assert_eq!(
        driver.document().listing.hidden[3],
        20,
        "it is worked out unasked"
    );
    driver.press(&[Key::U]);
    assert_eq!(
        driver.rows(),
        ["SE 0/WMMA0", "SE 0/VALU0", "SE 0/LDS0", "SE 0/VMEM1"]
    );
    driver.hover(driver.point(3, 315));
    driver.assert_shows(&[
        "Vector memory of the neighbour SIMD",
        "Duration 20 cyc",
        "1 warning",
    ]);
}
