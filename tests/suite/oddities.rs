//! What real captures do, and the limits past which they are refused.

use egui::Key;
use serde_json::json;
use wavelens::trace::{Span, Ticks, Time};

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::{FIRST_WAVE, Fixture, column};

const EPOCH: i64 = 1_700_000_000_000_000_001;
const HEADER: &str =
    "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n";

/// Each kernel is a correlation id, a start and an end.
fn with_kernels(kernels: impl IntoIterator<Item = [i64; 3]>) -> Fixture {
    let row =
        |[id, start, end]: [i64; 3]| format!("KERNEL_DISPATCH,2,1,{id},sum,{id},{start},{end}\n");
    let fixture = Fixture::new();
    fixture.put(
        "prof/7_kernel_trace.csv",
        HEADER.to_owned() + &String::from_iter(kernels.into_iter().map(row)),
    );
    fixture
}

fn steady() -> impl Iterator<Item = [i64; 3]> {
    (0..10).map(|index| [index + 1, EPOCH + 100 * index, EPOCH + 100 * index + 50])
}

#[test]
fn a_view_opens_without_far_times_and_can_reach_them() {
    let late = EPOCH + 1_000_000_000;
    for (odd, far_times) in [
        ([20, 5, 9], 2),
        ([20, late, late + 5], 2),
        ([20, EPOCH + 10, late], 1),
    ] {
        let fixture = with_kernels(steady().chain([odd]));
        let info = fixture.json("info prof");
        assert_eq!(column(&info["warnings"], "kind"), json!(["far_time"]));
        assert_eq!(
            (&info["warnings"][0]["count"], &info["events"]),
            (&json!(far_times), &json!(11))
        );
        assert_contains(
            info["warnings"][0]["message"].as_str().unwrap(),
            &format!("at {} ns", odd[2]),
        );

        let mut driver = Driver::on_file(&fixture, fixture.path("prof"));
        let bulk = Span::new(Time(EPOCH), Time(EPOCH + 950));
        let shows_bulk = |driver: &Driver| {
            let shown = driver.system().axis.shown.span();
            shown.contains(bulk) && bulk.with_margin(Ticks(1)).contains(shown)
        };
        assert!(shows_bulk(&driver));
        driver.run_action("far times");
        assert!(
            driver
                .system()
                .axis
                .shown
                .span()
                .contains(Span::new(Time(odd[1]), Time(odd[2])))
        );
        driver.press(&[Key::Home]);
        assert!(shows_bulk(&driver));
    }
}

#[test]
fn a_pause_or_a_second_phase_is_no_outlier() {
    let pause = with_kernels(steady().chain([[20, EPOCH + 300_000, EPOCH + 300_050]]));
    let phases = with_kernels(
        steady().chain(steady().map(|[id, start, end]| [id, start + (1 << 40), end + (1 << 40)])),
    );
    for fixture in [pause, phases] {
        assert_eq!(fixture.json("info prof")["warnings"], json!([]));
    }
}

#[test]
fn one_far_token_does_not_squeeze_its_trace() {
    let fixture = Fixture::new();
    fixture.edit(FIRST_WAVE, |file| {
        file["wave"]["instructions"][4][0] = json!(1_u64 << 40)
    });
    assert_eq!(
        column(&fixture.json("info TRACE")["warnings"], "kind"),
        json!(["far_time"])
    );
    assert!((1000.0..1100.0).contains(&Driver::on(&fixture).timeline().shown.length()));
}

#[test]
fn ids_link_exactly_and_zero_links_nothing() {
    let wide = (1 << 32) + 1;
    let fixture = with_kernels([0, wide, 1 << 33].map(|id| [id, EPOCH + 100, EPOCH + 200]));
    let calls = [0, 1, wide].map(|id| {
        format!(
            "HIP_RUNTIME_API,hipLaunchKernel,7,7,{id},{EPOCH},{}\n",
            EPOCH + 9
        )
    });
    let header =
        "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n";
    fixture.put(
        "prof/7_hip_api_trace.csv",
        header.to_owned() + &calls.concat(),
    );
    assert_eq!(fixture.json("info prof")["flows"], 1);
}

#[test]
fn kernels_that_overlap_are_siblings_and_count_once_as_busy() {
    let fixture = with_kernels([
        [1, 0, 100],
        [2, 10, 20],
        [3, 90, 130],
        [4, 95, 99],
        [5, 200, 210],
    ]);
    let system = fixture.open_database(&fixture.path("prof/7_kernel_trace.csv"));
    let (_, queue) = system.tracks().next().unwrap();
    let events = Vec::from_iter(
        queue
            .lanes
            .iter()
            .map(|&lane| system.trace.node(lane).events),
    );
    assert_eq!((queue.busy, events), (Ticks(140), vec![2, 2, 1]));
}

#[test]
fn inputs_past_a_limit_are_refused() {
    let fixture = with_kernels((0..50_001).map(|index| [index, index, 1_000_000]));
    fixture.run("info prof").assert_refused(
        1,
        "prof cannot be read: More than 50000 events of one track run at once",
    );

    let fixture = Fixture::new();
    std::fs::File::create(fixture.folder.join(FIRST_WAVE))
        .unwrap()
        .set_len((2 << 30) + 1)
        .unwrap();
    let warnings = &fixture.json("info TRACE")["warnings"];
    assert_contains(
        warnings[0]["message"].as_str().unwrap(),
        "se0_sm0_sl0_wv0.json is larger than 2 GiB",
    );
}
