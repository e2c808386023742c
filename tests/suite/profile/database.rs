//! The analysis database, in each of its schemas.

use serde_json::json;

use crate::support::fixture::Fixture;
use crate::support::runs::picked;

const COMMON: &str = r#"
CREATE TABLE compute_workload (workload_id INTEGER PRIMARY KEY, name, sub_name, sys_info_extdata, roofline_bench_extdata);
CREATE TABLE compute_metadata (compute_version);
INSERT INTO compute_workload VALUES (1, 'pi', 'MI350',
    '{"gpu_arch": "gfx950", "gpu_chip_id": 30112, "cu_per_gpu": 256, "num_xcd": 8, "max_sclk": 2200, "vbios": NaN}', '{"HBMBw": 4000.0}');
"#;

const KERNELS: &str = "
CREATE TABLE compute_kernel (kernel_uuid, workload_id, kernel_name);
CREATE TABLE compute_dispatch (kernel_uuid, dispatch_id, gpu_id, start_timestamp, end_timestamp);
INSERT INTO compute_kernel VALUES (5, 1, 'reduce');
INSERT INTO compute_dispatch VALUES (5, 0, 2, 100, 20100), (5, 1, 2, 50000, 80000);
";

const LATEST: &str = "
CREATE TABLE compute_metric_definition (metric_uuid, workload_id, metric_id, name, unit);
CREATE TABLE compute_kernel_metric_value (metric_uuid, kernel_uuid, value_name, value);
CREATE TABLE compute_kernel_roofline_data (kernel_uuid, total_flops, l1_cache_data, l2_cache_data, hbm_cache_data);
INSERT INTO compute_metric_definition VALUES (1, 1, '2.1.11', 'VALU Utilization', 'Percent'), (2, 1, '11.1.2', 'VALU Utilization', 'Percent'),
    (3, 1, '3.1.4', 'VALU', NULL), (4, 1, '10.1.0', 'VALU', 'Instructions per kernel');
INSERT INTO compute_kernel_metric_value VALUES (1, 5, 'Avg', 81), (1, 5, 'Peak', 100), (2, 5, 'Avg', 7), (3, 5, 'Value', 600), (4, 5, 'Avg', 600);
INSERT INTO compute_kernel_roofline_data VALUES (5, 90, 2, 4, 8);
";

const SECOND: &str = "
CREATE TABLE compute_metric (metric_uuid, kernel_uuid, metric_id, name, unit);
CREATE TABLE compute_value (metric_uuid, value_name, value);
CREATE TABLE compute_roofline_data (workload_id, kernel_name, total_flops, l1_cache_data, l2_cache_data, hbm_cache_data);
INSERT INTO compute_metric VALUES (1, 5, '2.1.9', 'VALU Utilization', 'Pct');
INSERT INTO compute_value VALUES (1, 'Avg', 81);
INSERT INTO compute_roofline_data VALUES (1, 'reduce', 90, 2, 4, 8);
";

const FIRST: &str = "
CREATE TABLE compute_dispatch (workload_id, kernel_name, dispatch_id, gpu_id, duration);
CREATE TABLE compute_roofline_data (workload_id, kernel_name, total_flops, l1_cache_data, l2_cache_data, hbm_cache_data);
INSERT INTO compute_dispatch VALUES (1, 'reduce', 0, 2, 20000), (1, 'reduce', 1, 2, 30000);
INSERT INTO compute_roofline_data VALUES (1, 'reduce', 90, 2, 4, 8);
";

fn analysis(version: &str, tables: &str) -> Fixture {
    let fixture = Fixture::new();
    let script = format!("{COMMON} {tables} INSERT INTO compute_metadata VALUES ('{version}');");
    rusqlite::Connection::open(fixture.path("a.db"))
        .unwrap()
        .execute_batch(&script)
        .unwrap();
    fixture
}

#[test]
fn each_schema_gives_what_it_holds_and_old_intensities_are_halved() {
    let renamed = LATEST
        .replace("kernel_metric_value", "metric_value")
        .replace("kernel_roofline", "roofline");
    for (version, tables, expected) in [
        (
            "3.8.0",
            format!("{KERNELS}{LATEST}"),
            json!([90.0, 8.0, 4.0, 81.0, 600.0]),
        ),
        (
            "3.5.0",
            format!("{KERNELS}{renamed}"),
            json!([90.0, 8.0, 2.0, 81.0, 600.0]),
        ),
        (
            "3.4.0",
            format!("{KERNELS}{SECOND}"),
            json!([90.0, 8.0, 2.0, 81.0, null]),
        ),
        (
            "3.3.0",
            FIRST.to_owned(),
            json!([90.0, 8.0, 2.0, null, null]),
        ),
    ] {
        let fixture = analysis(version, &tables);
        assert_eq!(
            fixture.metrics(
                "a.db",
                "flops_total intensity_hbm intensity_l2 valu_utilization valu_instructions"
            ),
            expected,
            "{version}"
        );
        assert_eq!(
            picked(&fixture.json("stats a.db"), "name calls total_ns"),
            json!([["reduce", 2, 50_000]])
        );
        assert_eq!(
            picked(&fixture.json("info a.db")["workloads"], "name gpu"),
            json!([["pi", "MI350X"]])
        );
        assert_eq!(
            fixture.json("roofline a.db")["ceilings"][0]["value"],
            4000.0
        );
    }
}

#[test]
fn it_has_no_values_for_one_dispatch() {
    let fixture = analysis("3.8.0", &format!("{KERNELS}{LATEST}"));
    fixture
        .run("metrics a.db --dispatch 1")
        .assert_refused(1, "whole kernels only");
    fixture
        .run("roofline a.db --by dispatch")
        .assert_refused(1, "whole kernels only");
    assert_eq!(
        fixture.metrics("a.db --kernel red", "valu_utilization"),
        json!([81.0])
    );
}
