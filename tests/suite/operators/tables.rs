//! GPU time by operator, module and line of Python; comparisons by operator; memory.

use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::support::fixture::{Fixture, column};
use crate::support::kineto::{BF16, Kineto, tensor, training};
use crate::support::runs::picked;

#[test]
fn every_table_adds_up_to_the_time_of_all_work() {
    let mut trace = training();
    trace
        .call("hipGraphLaunch", [5000, 5001])
        .work("kernel", "Cijk_a", [5002, 5009], json!({}))
        .work("kernel", "other", [5010, 5011], json!({}));
    trace.kernel("bare", [6000, 6020]).add(
        "kernel",
        "early",
        [0, 50],
        json!({"correlation": 9999}),
    );
    for grouping in ["operator", "shape", "category", "module", "source"] {
        let times = column(
            &trace.answer(&format!("operators --by {grouping}")),
            "gpu_ns",
        );
        assert_eq!(
            times
                .as_array()
                .unwrap()
                .iter()
                .filter_map(Value::as_i64)
                .sum::<i64>(),
            978_000,
            "{grouping}"
        );
    }
    assert_eq!(
        picked(
            &trace.answer("operators"),
            "name calls gpu_ns host_ns graph_ns"
        ),
        json!([
            ["aten::mm", 6, 900_000, 30_000, 0],
            ["(no launch)", 0, 50_000, null, 0],
            ["(no operator)", 0, 28_000, null, 8000]
        ])
    );
    assert_eq!(
        picked(&trace.answer("operators --by category"), "name gpu_ns")[0],
        json!(["gemm", 907_000])
    );
}

#[test]
fn backward_work_belongs_to_the_module_and_the_line_of_its_forward_operator() {
    let keys = "name forward_ns backward_ns";
    assert_eq!(
        picked(&training().answer("operators --by module"), keys),
        json!([["Net_0/Linear_0", 300_000, 600_000]])
    );
    assert_eq!(
        picked(&training().answer("operators --by source"), keys),
        json!([["net.py(20): forward", 300_000, 600_000]])
    );
    assert_eq!(
        training().answer("operators")[0]["backward_of"],
        "aten::linear"
    );
}

#[test]
fn a_recomputed_module_keeps_the_path_that_it_has_in_the_forward_pass() {
    let mut trace = training();
    trace.thread = 1;
    trace
        .python("nn.Module: Linear_0", [1220, 1240])
        .operator("aten::relu", 1225, 7, &[]);
    assert_eq!(
        picked(&trace.answer("operators --by module"), "name recomputed_ns"),
        json!([["Net_0/Linear_0", 7000]])
    );
}

#[test]
fn of_operators_with_one_span_the_later_in_the_file_is_the_inner() {
    let mut trace = Kineto::default();
    trace.add("cpu_op", "aten::first", [20, 21], json!({"b": 1}));
    trace
        .add("cpu_op", "aten::outer", [0, 5], json!({"a": 1}))
        .add("cpu_op", "aten::inner", [0, 5], json!({"b": 1}));
    trace
        .range("cpu_op", "aten::without_length", [1, 1])
        .kernel("k", [2, 9]);
    assert_eq!(
        column(&trace.answer("operators"), "name"),
        json!(["aten::inner"])
    );
}

#[test]
fn ranges_of_roctx_give_operators_and_flops_as_far_as_their_names_tell() {
    let mut trace = Kineto::default();
    trace
        .range(
            "roctx",
            "aten::mm, seq = 3, op_id = 7, sizes = [[2, 3], [3, 5]], input_op_ids = [(0,0)]",
            [0, 5],
        )
        .kernel("k", [2, 9]);
    assert_eq!(
        picked(&trace.answer("operators --by shape"), "name flops bytes"),
        json!([["aten::mm", 60, null]])
    );
}

#[test]
fn an_export_has_the_operators_and_the_memory_of_its_trace() {
    let fixture = Fixture::new();
    training().write(&fixture, "t.json");
    assert_eq!(
        fixture
            .run("export t.json --to chrome-json -o again.json")
            .status,
        Some(0)
    );
    for command in [
        "operators --by module",
        "operators --by shape",
        "steps",
        "memory",
        "counters",
    ] {
        let [before, after] =
            ["t.json", "again.json"].map(|file| fixture.json(&format!("{command} {file}")));
        assert_eq!(before, after, "{command}");
    }
}

#[test]
fn the_tables_are_in_the_report_and_in_sql() {
    let fixture = Fixture::new();
    training().write(&fixture, "t.json");
    let report = fixture.json("report t.json");
    assert_eq!(
        report["shapes"],
        fixture.json("operators t.json --by shape")
    );
    assert_eq!(report["steps"], fixture.json("steps t.json"));
    let query = "SELECT sum(steady) AS n, (SELECT max(peak_bytes) FROM memory) AS peak, (SELECT gpu_ns FROM Modules) AS t FROM steps";
    let output = fixture
        .command()
        .args(["sql", "t.json", query, "--format", "csv"])
        .output()
        .unwrap();
    assert_contains(&String::from_utf8_lossy(&output.stdout), "3,2048,900000");
    let deleting = fixture
        .command()
        .args(["sql", "t.json", "DELETE FROM steps"])
        .output()
        .unwrap();
    assert_contains(&String::from_utf8_lossy(&deleting.stderr), "Only a SELECT");
}

fn run_with(steps: i64, convolution: &str, product_time: i64) -> Kineto {
    let mut trace = Kineto::default();
    for step in 0..steps {
        let start = 1000 * step;
        trace.step(step, [start, start + product_time + 60]);
        trace.operator(convolution, start, 40, &[]).operator(
            "aten::mm",
            start + 50,
            product_time,
            &[tensor(&[2, 3], BF16), tensor(&[3, 5], BF16)],
        );
    }
    trace
}

#[test]
fn a_comparison_leads_with_the_step_and_joins_the_operators_of_two_vendors() {
    let fixture = Fixture::new();
    run_with(2, "aten::cudnn_convolution", 140).write(&fixture, "a.json");
    run_with(4, "aten::miopen_convolution", 210).write(&fixture, "b.json");
    let keys = "name calls_a calls_b gpu_ns_a gpu_ns_b gpu_change_percent";
    assert_eq!(
        picked(&fixture.json("diff a.json b.json --by operator"), keys),
        json!([
            ["aten::mm", 2, 4, 280_000, 840_000, 50.0],
            ["aten::cudnn_convolution", 2, 4, 80_000, 160_000, 0.0]
        ])
    );
    assert_eq!(
        fixture.json("diff a.json b.json --by shape")[0]["shape"],
        "M=2 N=5 K=3 bf16"
    );
    let said = fixture.run("diff a.json b.json").stderr;
    assert!(said.starts_with("note: A step goes from 200 µs to 270 µs (+35.0%).\nnote: The GPU time of a step changes most in aten::mm +70.0 µs"), "{said}");
}

#[test]
fn memory_is_a_curve_and_its_peak_names_what_held_it() {
    let mut trace = training();
    trace
        .allocation(3500, 0, -512, 1536)
        .allocation(3600, 9, 256, 1792);
    assert_eq!(
        picked(&trace.answer("memory"), "gpu name bytes blocks module"),
        json!([
            ["cuda:0", "aten::mm", 1536, 3, "Net_0/Linear_0"],
            ["cuda:0", "(before the recording)", 512, null, null]
        ])
    );
    assert_eq!(
        picked(&trace.answer("counters"), "name samples max")[0],
        json!(["Memory allocated on cuda:0", 5, 2048.0])
    );
}

#[test]
fn the_node_of_an_extension_is_not_the_backward_of_an_operator_that_ran_before_it() {
    let backward_of = |node: &str| {
        let sequence = |thread| json!({"Sequence number": 4, "Fwd thread id": thread});
        let mut trace = Kineto::default();
        trace.add("cpu_op", "aten::zero_", [0, 10], sequence(0));
        trace.thread = 1;
        let name = format!("autograd::engine::evaluate_function: {node}");
        trace.add("cpu_op", &name, [100, 200], sequence(1));
        trace.operator("lookup", 110, 50, &[]);
        column(&trace.answer("operators"), "backward_of")
    };
    assert_eq!(backward_of("ZeroBackward0"), json!(["aten::zero_"]));
    assert_eq!(
        backward_of("torch::autograd::CppNode<Lookup>"),
        json!([null])
    );
}
