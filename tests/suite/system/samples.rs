//! PC samples, on the command line and in the window.

use serde_json::json;

use crate::support::driver::Driver;
use crate::support::fixture::{Fixture, column};

#[test]
fn samples_are_ranked_by_each_key_and_within_a_range() {
    let fixture = Fixture::new().with_csv_run().with_csv_samples();
    let ranking = |by: &str, flags: &str| {
        let rows = fixture.json(&format!("samples prof --by {by}{flags}"));
        json!([column(&rows, by), column(&rows, "samples")])
    };
    assert_eq!(
        ranking("instruction", ""),
        json!([["s_waitcnt vmcnt(0)", "v_add_f32 v0, v0, v1"], [2, 1]])
    );
    assert_eq!(ranking("stall", ""), json!([["WAITCNT", "ISSUED"], [2, 1]]));
    assert_eq!(
        ranking("source", ""),
        json!([["a.hip:4", "a.hip:5"], [2, 1]])
    );
    assert_eq!(
        ranking("kernel", ""),
        json!([["scale(float*, int)", "sum"], [2, 1]])
    );
    assert_eq!(ranking("kernel", " --range 3us.."), json!([["sum"], [1]]));
}

#[test]
fn a_ui_output_folder_ranks_the_counts_of_its_disassembly() {
    let fixture = Fixture::new().without_waves();
    fixture.write("code.json", &json!({
        "header": ["ISA", "_", "LineNumber", "Source", "Codeobj", "Vaddr", "PC_Stalled", "PC_Issued", "Stall_Reasons"],
        "code": [["; _Z1k", 0, 0, "k()", 1, 0, 0, 0, []], ["s_barrier", 0, 1, "a.hip:4", 1, 0, 5, 2, [0, 1, 0, 0, 0, 4]]],
    }));
    assert_eq!(
        fixture.json("samples TRACE --by kernel"),
        json!([{"kernel": "k()", "samples": 7}])
    );
    let stalls = fixture.json("samples TRACE --by stall");
    assert_eq!(
        [column(&stalls, "stall"), column(&stalls, "samples")],
        [
            json!(["BARRIER_WAIT", "ISSUED", "NO_INSTRUCTION_AVAILABLE"]),
            json!([4, 2, 1])
        ]
    );
}

#[test]
fn the_tab_explains_stalls_and_follows_the_selected_dispatch() {
    let fixture = Fixture::new().with_csv_run().with_csv_samples();
    let mut driver = Driver::on_file(&fixture, fixture.path("prof"));
    driver.click_tab("PC Samples");
    for text in [
        "3 samples",
        "waits for memory operations",
        "A CSV has no addresses",
    ] {
        assert!(driver.rect_holding(text).is_positive());
    }
    let queue = driver
        .shown_tracks()
        .into_iter()
        .find(|name| name.ends_with("Queue 1"))
        .unwrap()
        .to_owned();
    let start = driver.spot(&queue, 0, 3);
    driver.click(start + egui::vec2(20.0, 0.0));
    assert_eq!(driver.selected(), [3]);
    driver.click_tab("PC Samples");
    assert!(
        driver
            .rect_holding("1 sample of the selected dispatches")
            .is_positive()
    );
}

#[test]
fn json_adds_the_chip_and_the_workgroup() {
    let fixture = Fixture::new().with_json_run();
    let mut driver = Driver::on_file(&fixture, fixture.path("prof"));
    driver.click_tab("PC Samples");
    assert!(
        driver
            .rect_holding("Die 1, SE 2, array 0, CU 5: 3")
            .is_positive()
    );
    driver.click_on("List single samples");
    let rows = driver.table_rows();
    assert_eq!(
        rows.iter()
            .filter(|row| row.contains("| 40, 0, 0 |"))
            .count(),
        3,
        "{rows:?}"
    );
}

#[test]
fn the_sampled_code_opens_in_the_pane_of_instructions() {
    let fixture = Fixture::new().with_csv_run().with_csv_samples();
    let mut driver = Driver::on_file(&fixture, fixture.path("prof"));
    driver.click_tab("PC Samples");
    driver.click_on("Open the code");
    driver.assert_shows(&[
        "Sort by Samples",
        "Sort by Stalled",
        "1 s_waitcnt vmcnt(0)",
        "3 PC samples",
    ]);
    let costs = &driver.document().listing.costs;
    assert_eq!(
        Vec::from_iter(costs.iter().map(|it| [it.cost.latency, it.cost.stall])),
        [[0, 0], [1, 1], [1, 0], [0, 0], [1, 1]]
    );
}
