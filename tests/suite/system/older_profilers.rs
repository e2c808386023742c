//! The files of rocprof v1, rocprofv2 and rpd2tracing.

use serde_json::json;

use crate::support::fixture::Fixture;
use crate::support::runs::picked;
use crate::support::{assert_contains, warnings};

const V1_DISPATCHES: &str = "\
Index,KernelName,gpu-id,queue-id,queue-index,pid,tid,grd,wgr,lds,scr,arch_vgpr,accum_vgpr,sgpr,wave_size,sig,obj,SQ_WAVES,DispatchNs,BeginNs,EndNs,CompleteNs,DurationNs
0,\"add(float*, int) [clone .kd]\",2,0,0,7,7,4096,256,0,0,8,0,16,64,0x0,0x7f00,64,901,1001,3001,3101,2000
1,\"add(float*, int) [clone .kd]\",3,1,0,7,7,8192,256,0,0,8,0,16,64,0x0,0x7f00,128,1901,2001,6001,6101,4000
";
const V1_STATISTICS: &str = "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n\"add(float*, int) [clone .kd]\",2,6000,3000,100.0\n";

#[test]
fn the_csv_of_rocprof_v1_has_kernels_on_their_gpus_and_counters() {
    let fixture = Fixture::new();
    fixture.put("v1/results.csv", V1_DISPATCHES);
    fixture.put("v1/results.stats.csv", V1_STATISTICS);
    let info = fixture.json("info v1");
    assert_eq!(info["format"], "rocprof-csv");
    assert_eq!(warnings(&info), json!([]));
    assert_eq!(
        picked(&fixture.json("stats v1"), "domain calls total_ns"),
        json!([["kernel", 2, 6000]])
    );
    assert_eq!(
        picked(&fixture.json("report v1")["gpu_time"], "agent compute_ns"),
        json!([["GPU 2", 2000], ["GPU 3", 4000]])
    );
    assert_eq!(
        picked(&fixture.json("counters v1"), "name max"),
        json!([["SQ_WAVES", 64.0], ["SQ_WAVES", 128.0]])
    );
}

#[test]
fn its_statistics_have_no_spread_and_none_is_made_up() {
    let fixture = Fixture::new();
    fixture.put("results.stats.csv", V1_STATISTICS);
    let row = picked(
        &fixture.json("stats results.stats.csv"),
        "domain mean_ns min_ns max_ns stddev_ns",
    );
    assert_eq!(row, json!([["kernel", 3000.0, null, null, null]]));
}

#[test]
fn its_database_links_calls_to_their_work() {
    let fixture = Fixture::new();
    fixture.sql(
        "results.db",
        r#"CREATE TABLE HIP (BeginNs INTEGER, EndNs INTEGER, pid INTEGER, tid INTEGER, Name TEXT, args TEXT, "Index" INTEGER);
        CREATE TABLE OPS (BeginNs INTEGER, EndNs INTEGER, "dev-id" INTEGER, "queue-id" INTEGER, Name TEXT, pid INTEGER, tid INTEGER, "Index" INTEGER);
        CREATE TABLE COPY (BeginNs INTEGER, EndNs INTEGER, "dev-id" INTEGER, Name TEXT, pid INTEGER, tid INTEGER, "Index" INTEGER);
        INSERT INTO HIP VALUES (100, 900, 7, 7, 'hipMemcpy', '', 1), (1000, 1100, 7, 7, 'hipLaunchKernel', '', 2);
        INSERT INTO COPY VALUES (200, 800, 2, 'CopyHostToDevice', 7, 7, 1);
        INSERT INTO OPS VALUES (1200, 3200, 2, 0, '"add(float*, int)"', 7, 7, 2);"#,
    );
    let info = fixture.json("info db");
    assert_eq!(
        info["events_by_domain"],
        json!({"copy": 1, "hip": 2, "kernel": 1})
    );
    assert_eq!(info["flows"], 2);
    assert_eq!(fixture.json("stats db")[0]["name"], "add(float*, int)");
}

#[test]
fn the_csv_files_of_rocprofv2_are_one_run() {
    let fixture = Fixture::new();
    fixture.put(
        "v2/results_run.csv",
        "Dispatch_ID,GPU_ID,Queue_ID,PID,TID,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,Scratch_Per_Workitem,Arch_VGPR,Accum_VGPR,SGPR,Wave_Size,Kernel_Name,Start_Timestamp,End_Timestamp,Correlation_ID\n\
        0,4,1,7,7,4096,256,0,0,8,0,16,64,\"add(float*, int) (.kd)\",1201,3201,2\n",
    );
    fixture.put(
        "v2/hip_api_trace_run.csv",
        "Domain,Function,Start_Timestamp,End_Timestamp,Correlation_ID\nHIP_API_DOMAIN,hipLaunchKernel,1001,1101,2\n",
    );
    let info = fixture.json("info v2");
    assert_eq!(info["format"], "rocprofv2-csv");
    assert_eq!(info["events_by_domain"], json!({"hip": 1, "kernel": 1}));
    assert_eq!(info["flows"], 1);
    assert_contains(
        &fixture.run("info v2/hip_api_trace_run.csv").stderr,
        "rocprofv2 --kernel-trace",
    );
}

#[test]
fn copies_and_fills_from_rpd2tracing_are_no_kernels() {
    let fixture = Fixture::new();
    let work = |name: &str, kind: &str, start: i64| json!({"pid": "0", "tid": "0", "name": name, "ts": start.to_string(), "dur": "10", "ph": "X", "args": {"desc": kind}});
    let gpu = json!({"name": "process_name", "ph": "M", "pid": "0", "args": {"name": "GPU0"}});
    let events = [
        gpu,
        work("add", "KernelExecution", 0),
        work("CopyDeviceToHost", "CopyDeviceToHost", 20),
        work("FillBuffer", "FillBuffer", 40),
    ];
    fixture.put("t.json", json!({"traceEvents": events}).to_string());
    assert_eq!(
        picked(
            &fixture.json("report t.json")["gpu_time"],
            "compute_ns copy_ns"
        ),
        json!([[10_000, 20_000]])
    );
}
