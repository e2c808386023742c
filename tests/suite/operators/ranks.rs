//! The sizes and bandwidths of collectives, and the map of ranks against steps.

use serde_json::json;
use wavelens::draw::{Rect, ThemeName};
use wavelens::view::{HeatMap, HeatMapScene};

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::kineto::Kineto;
use crate::support::runs::picked;

/// Four ranks and two steps. Rank 2 is late in the second.
fn job(ranks_traced: i64) -> Fixture {
    let fixture = Fixture::new();
    for rank in 0..ranks_traced {
        let mut trace = Kineto::default();
        trace.rank = Some([rank, 4]);
        for step in 0..2 {
            let at = 1000 * step;
            let start = at + if [rank, step] == [2, 1] { 400 } else { 300 };
            trace
                .step(step, [at, at + 1000])
                .kernel("a", [at + 10, at + 100 + rank]);
            let name = ["nccl:all_reduce", "nccl:_all_gather_base"][step as usize];
            trace.add(
                "user_annotation",
                name,
                [start - 5, start + 5],
                json!({"Input Dims": [[250_000]], "Input type": ["float"]}),
            );
            trace.kernel("ncclDevKernel_Generic", [start, at + 500]);
        }
        trace.write(&fixture, &format!("job/rank{rank}.json"));
    }
    fixture
}

#[test]
fn bandwidth_is_the_whole_message_over_the_shortest_kernel() {
    let keys = "operation bytes transfer_ns algorithm_bytes_per_s bus_bytes_per_s";
    assert_eq!(
        picked(&job(4).json("report job")["messages"], keys),
        json!([
            ["all_reduce", 1_000_000, 200_000, 5e9, 7.5e9],
            ["all_gather", 4_000_000, 100_000, 4e10, 3e10]
        ])
    );
    // The older form does not say how large the group is.
    assert_eq!(
        picked(&job(3).json("report job")["messages"], keys)[0],
        json!(["all_reduce", 1_000_000, 200_000, 5e9, null])
    );
}

#[test]
fn a_click_on_the_map_goes_to_that_step_of_that_rank() {
    let fixture = job(4);
    let mut driver = Driver::on_file(&fixture, fixture.path("job"));
    driver.click_tab("Ranks");
    let map = driver.rect_of("Ranks against steps");
    let cell = egui::pos2(
        map.left() + 62.0 + (map.width() - 62.0) * 0.62,
        map.top() + 55.0,
    );
    driver.hover(cell);
    driver.assert_shows(&["Step 1 · Rank 2", "300 µs"]);
    driver.click(cell);
    assert_eq!(
        driver.microseconds(
            driver
                .system()
                .axis
                .measure
                .map(|(from, to)| wavelens::trace::Span::between(from, to))
                .unwrap()
        ),
        [1010, 1500]
    );
}

#[test]
fn one_late_rank_among_1024_keeps_a_cell_that_can_be_seen() {
    let names = |count: usize| Vec::from_iter((0..count).map(|nth| nth.to_string()));
    let places = (0..1024).flat_map(|rank| (0..200).map(move |step| [rank, step]));
    let map = HeatMap {
        column_names: names(1024),
        row_names: names(200),
        values: places
            .map(|place| (place, if place == [777, 131] { 9.0 } else { 1.0 }))
            .collect(),
    };
    let theme = ThemeName::Dark.theme();
    let scene = HeatMapScene::new(&map, theme, Rect::new(0.0, 0.0, 600.0, 300.0), 1.0);
    let list = scene.draw(None, |value| value.to_string());
    let hot = Vec::from_iter(
        list.quads
            .iter()
            .filter(|quad| quad.color == theme.warning)
            .map(|quad| quad.rect),
    );
    assert!(
        hot.len() == 1 && hot[0].width() >= 3.0 && hot[0].height() >= 3.0,
        "{hot:?}"
    );
    assert_eq!(
        map.values[scene.pick([hot[0].left, hot[0].top]).unwrap()].0,
        [777, 131]
    );
}
