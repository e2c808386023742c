//! The window on a counter profile.

use wavelens::panels::profile::roofline::RooflinePanel;
use wavelens::state::profile::ProfileDocument;
use wavelens::state::{Command, Request};

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::workloads::Launch;

fn demo(fixture: &Fixture) -> Driver {
    Driver::empty(fixture, [1400.0, 900.0], 1.0).opening(Request::ProfileDemo)
}

fn chosen_kernel(driver: &Driver) -> &str {
    let view = &driver
        .state()
        .document_as::<ProfileDocument>()
        .unwrap()
        .view;
    &view.metrics.kernel_names[view.subject.kernel]
}

#[test]
fn a_row_chooses_the_kernel_that_every_tab_shows_and_a_bar_leads_to_its_metrics() {
    let fixture = Fixture::new();
    let mut driver = demo(&fixture);
    assert_eq!(
        driver.first_cells()[..3],
        ["gemm_f16", "attention_backward", "transpose_tiles"]
    );
    driver.click(driver.rect_holding("transpose_tiles | ").center());
    driver.assert_shows(&["Bound by the LDS"]);
    driver.click_tab("Memory Chart");
    driver.assert_shows(&["LDS: Busy 88.0%", "of its peak, the fullest"]);
    driver.click_tab("Speed of Light");
    driver.click_on("LDS 88.0%");
    assert_eq!(driver.open_panels(), ["metrics"]);
    assert_eq!(driver.table_rows().len(), 4);
    driver.assert_shows(&["lds_bank_conflicts | 9 | conflicts/access"]);
}

#[test]
fn the_summary_takes_any_metric_as_a_column_also_a_users_own() {
    let fixture = Fixture::new();
    let mut driver = demo(&fixture);
    driver.session().apply(Command::SetMetrics(
        "[Launch and occupancy]\nmean_time := 777".to_owned(),
    ));
    driver.settle();
    driver.click_on("Add metrics");
    driver.click_on("mean_time");
    assert!(
        driver.table_rows()[0].ends_with("| 777"),
        "{:?}",
        driver.table_rows()
    );
}

#[test]
fn a_baseline_draws_arrows_and_ranks_the_metrics() {
    let fixture = Fixture::new();
    fixture.workload("a", &[Launch::gemm()]);
    fixture.workload("b", &[Launch::gemm().with(&[("TCC_EA0_RDREQ_sum", 9e6)])]);
    let mut driver = Driver::empty(&fixture, [1400.0, 900.0], 1.0)
        .opening(Request::Compare(vec![fixture.path("a"), fixture.path("b")]));
    assert_eq!(driver.open_panels(), ["comparison"]);
    assert!(
        driver.table_rows()[0].contains("hbm_read_bandwidth | 928 | 6,048"),
        "{:?}",
        driver.table_rows()
    );
    driver.click_tab("Roofline");
    let chart = driver.panel::<RooflinePanel>().roofline.latest().unwrap();
    assert_eq!(chart.arrows, [[0, 1]]);
    assert!(chart.points[0].flops_per_byte > 5.0 * chart.points[1].flops_per_byte);
    assert_eq!(
        Vec::from_iter(chart.ceilings.iter().map(|ceiling| ceiling.name.as_str())),
        ["HBM", "L2", "L1", "LDS", "Matrix BF16"]
    );
}

#[test]
fn the_three_kinds_of_document_lead_to_each_other() {
    let fixture = Fixture::new();
    let mut driver = Driver::empty(&fixture, [1400.0, 900.0], 1.0)
        .opening(Request::TrainingDemo)
        .opening(Request::Demo)
        .opening(Request::ProfileDemo);
    assert!(!driver.shows("This kernel's timeline"));
    driver.click_on("This kernel's waves →");
    assert_eq!(driver.state().active, 1);
    driver.click_on("This kernel's counters →");
    driver.click(driver.rect_holding("swiglu | ").center());
    driver.click_on("This kernel's timeline →");
    assert!(driver.system().details().unwrap().name.contains("swiglu"));
    driver.session().apply(Command::ActivateTab(2));
    driver.settle();
    driver.click(driver.rect_holding("gemm_f16 | ").center());
    driver.session().apply(Command::ActivateTab(0));
    driver.settle();
    driver.click_on("This kernel's counters →");
    assert_eq!(chosen_kernel(&driver), "swiglu");
}
