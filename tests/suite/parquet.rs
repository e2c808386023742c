//! Exports as Parquet, read back with the reader of the `parquet` crate.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::record::Field;
use serde_json::{Map, Value, json};

use crate::support::fixture::Fixture;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    files.sort();
    files
}

fn rows_of(file: &Path) -> Vec<Value> {
    let value = |field: &Field| match field {
        Field::Null => Value::Null,
        Field::Bool(flag) => json!(flag),
        Field::Long(number) => json!(number),
        Field::Double(number) => json!(number),
        Field::Str(text) => json!(text),
        other => panic!("{other:?}"),
    };
    let reader = SerializedFileReader::new(File::open(file).unwrap()).unwrap();
    let row_of = |row: ::parquet::record::Row| {
        Map::from_iter(
            row.get_column_iter()
                .map(|(key, field)| (key.clone(), value(field))),
        )
    };
    reader
        .get_row_iter(None)
        .unwrap()
        .map(|row| row_of(row.unwrap()).into())
        .collect()
}

fn rank_file(fixture: &Fixture, rank: u32) {
    let kernel = json!({"ph": "X", "cat": "kernel", "name": format!("k{rank}"), "pid": 0, "tid": 7, "ts": 5, "dur": 2, "args": {"grid": [1, 2, 3], "ratio": 0.5}});
    fs::create_dir_all(fixture.path("ranks")).unwrap();
    let trace = json!({"distributedInfo": {"rank": rank}, "traceEvents": [kernel]});
    fs::write(
        fixture.path(&format!("ranks/{rank}.json")),
        trace.to_string(),
    )
    .unwrap();
}

#[test]
fn each_table_of_each_kind_of_trace_has_the_rows_that_sql_gives() {
    let fixture = Fixture::new().with_activity();
    fixture.rocpd("");
    fixture.workload("workload", &[crate::support::workloads::Launch::gemm()]);
    for (trace, some_table) in [("run", "tokens"), ("db", "events"), ("workload", "metrics")] {
        let ran = fixture.run(&format!("export {trace} --to parquet -o {trace}-set"));
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
        let folders = files_in(&fixture.path(&format!("{trace}-set")));
        assert!(folders.iter().any(|folder| folder.ends_with(some_table)));
        for folder in folders
            .iter()
            .filter(|folder| !folder.ends_with("arguments"))
        {
            let table = folder.file_name().unwrap().display();
            let expected = fixture.json(&format!("sql {trace} SELECT*FROM[{table}]"));
            let found = rows_of(&files_in(&folder.join("rank=0"))[0]);
            assert_eq!(found.len(), expected.as_array().unwrap().len(), "{table}");
            for (found, expected) in found.iter().zip(expected.as_array().unwrap()) {
                for (key, cell) in expected.as_object().unwrap() {
                    // SQLite has no truth values, and a column of fractions may hold whole numbers.
                    let own = found[key]
                        .as_bool()
                        .map_or(found[key].clone(), |flag| json!(u8::from(flag)));
                    assert!(
                        own == *cell || own.is_f64() && own.as_f64() == cell.as_f64(),
                        "{table}.{key}: {own} {cell}"
                    );
                }
            }
        }
    }
}

#[test]
fn exports_of_ranks_make_one_data_set_and_a_second_export_adds_nothing() {
    let fixture = Fixture::new();
    for rank in [3, 12] {
        rank_file(&fixture, rank);
        fixture.run(&format!("export ranks/{rank}.json --to parquet -o set"));
    }
    fixture.run("export ranks --to parquet -o set");
    for rank in [3, 12] {
        let files = files_in(&fixture.path(&format!("set/events/rank={rank}")));
        assert_eq!(files.len(), 1);
        assert_eq!(
            Vec::from_iter(rows_of(&files[0]).iter().map(|row| row["name"].clone())),
            [format!("k{rank}")]
        );
    }
    let arguments = rows_of(&files_in(&fixture.path("set/arguments/rank=3"))[0]);
    assert_eq!(
        Vec::from_iter(arguments.iter().map(|row| &row["value"])),
        ["kernel", "[1, 2, 3]", "0.5"]
    );
    fixture
        .run("export ranks/3.json --to parquet --rank 4 -o set")
        .assert_refused(1, "the trace says that it has rank 3");
    fixture.run("export run --to parquet --rank 4 -o set");
    assert_eq!(files_in(&fixture.path("set/tokens/rank=4")).len(), 1);
}

#[test]
fn a_command_writes_its_table_in_groups_of_rows() {
    let fixture = Fixture::new();
    let query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 140000) SELECT i, nullif(i % 2, 0) odd, i / 2.0 half FROM n";
    let output = fixture
        .command()
        .args(["sql", "run", query, "--format", "parquet"])
        .output()
        .unwrap();
    fs::write(fixture.path("table.parquet"), output.stdout).unwrap();
    let rows = rows_of(&fixture.path("table.parquet"));
    assert_eq!(rows.len(), 140_000);
    assert_eq!(
        rows[139_998..],
        [
            json!({"i": 139_999, "odd": 1, "half": 69_999.5}),
            json!({"i": 140_000, "odd": null, "half": 70_000.0})
        ]
    );
}
