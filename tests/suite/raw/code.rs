//! Code objects: their instructions with and without LLVM, their lines and their metadata.

use std::fs;

use serde_json::{Value, json};
use wavelens::isa::{InstructionSet, Target};

use super::streams::{Capture, ENTRY, Gfx9, V_MOV};
use crate::support::assert_contains;
use crate::support::fixture::Ran;
use crate::support::runs::picked;

const INLINED: &[u8] = include_bytes!("../../fixtures/inlined.out");

/// One wave of `inlined.cl`, in a workgroup of 128 threads.
fn inlined_capture() -> Capture {
    let mut stream = Gfx9::new();
    stream
        .compute_register(7, 64)
        .compute_register(8, 2)
        .compute_register(9, 1)
        .at(100)
        .start(64);
    stream
        .run(&[0, 5, 5])
        .at(200)
        .issue(3)
        .run(&[14])
        .at(900)
        .issue(3)
        .run(&[5, 6, 15])
        .end();
    Capture::with_object("gfx942", INLINED, &stream.bytes)
}

fn json_with_disassembler(capture: &Capture, program: &str, command: &str) -> Value {
    let mut wavelens = capture.0.command();
    wavelens
        .env("WAVELENS_OBJDUMP", program)
        .args([command, "raw", "--format", "json"]);
    serde_json::from_str(&Ran::from(wavelens.output().unwrap()).stdout).unwrap()
}

#[test]
fn lengths_mnemonics_and_the_operands_that_count_are_decoded() {
    let cases: [(&str, &[u32], &str); 12] = [
        ("gfx942", &[0xbf8c_0173], "s_waitcnt vmcnt(3) lgkmcnt(1)"),
        ("gfx1030", &[0xbf8c_0173], "s_waitcnt vmcnt(3) lgkmcnt(1)"),
        ("gfx1101", &[0xbf89_0c17], "s_waitcnt vmcnt(3) lgkmcnt(1)"),
        ("gfx1200", &[0xbfc0_0002], "s_wait_loadcnt 0x2"),
        ("gfx90a", &[0xbf85_fffd], "s_cbranch_scc1 65533"),
        ("gfx950", &[0x0200_02ff, 0x3fc0_0000], "v_add_f32"),
        ("gfx950", &[0x3000_0501, 0x1234], "v_fmaak_f32"),
        (
            "gfx950",
            &[0xd3ac_0000, 0x0002_0501, 0xd3ad_0c00, 0x8402_1104],
            "v_mfma_scale_f32_16x16x128_f8f6f4 cbsz:4 blgp:4",
        ),
        ("gfx1030", &[0xd54b_0000, 0x040a_02ff, 0x1234], "v_fma_f32"),
        ("gfx1100", &[0xca10_00ff, 0x0102, 0x1234], "v_dual_mov_b32"),
        ("gfx1201", &[0xee05_007c, 0, 0], "global_load_b32"),
        ("gfx942", &[0xffff_ffff], ".long 0xffffffff"),
    ];
    for (gpu, words, text) in cases {
        let code = Vec::from_iter(
            words
                .iter()
                .chain(&[0; 4])
                .flat_map(|word| word.to_le_bytes()),
        );
        let decoded = InstructionSet::of(&Target::named(gpu).unwrap())
            .unwrap()
            .decode(&code);
        assert_eq!(
            (decoded.bytes, decoded.text.as_str()),
            (4 * words.len(), text)
        );
    }
}

#[test]
fn only_what_ran_is_listed_with_its_address_and_its_inline_stack() {
    let rows = picked(
        &inlined_capture().0.json("isa raw"),
        "text address hits source",
    );
    assert_eq!(rows.as_array().unwrap().len(), 10);
    assert_eq!(rows[0], json!(["; doubling", null, 0, "doubling"]));
    assert_eq!(
        json!([rows[7][0], rows[7][1], rows[7][2]]),
        json!(["v_add_f32_e32 v0, v0, v0", ENTRY + 0x20, 1])
    );
    assert!(
        rows[7][3]
            .as_str()
            .unwrap()
            .starts_with("/src/inlined.cl:5 -> /src/inlined.cl:10")
    );
}

#[test]
fn source_text_comes_from_a_file_beside_the_streams() {
    let capture = inlined_capture();
    assert!(capture.open().details.sources.is_empty());
    capture.write("raw/inlined.cl", b"\xef\xbb\xbfkernel");
    let thread = capture.open();
    let source = &thread.details.sources[0];
    assert_eq!(
        (source.path.as_str(), thread.source_text(source)),
        ("/src/inlined.cl", Some("kernel"))
    );
}

#[test]
fn the_figures_need_no_disassembler() {
    let capture = inlined_capture();
    let figures = "line address hits latency stall idle source";
    let with_llvm = capture.0.json("isa raw");
    // The second fails, and the third prints nothing.
    for program in ["", "/bin/false", "/bin/true"] {
        let rows = json_with_disassembler(&capture, program, "isa");
        assert_eq!(picked(&rows, figures), picked(&with_llvm, figures));
        assert_eq!(
            json!([rows[5]["text"], rows[6]["text"]]),
            json!(["global_load_dword", "s_waitcnt vmcnt(0)"])
        );
        let warnings = &json_with_disassembler(&capture, program, "info")["warnings"];
        assert_contains(
            warnings[0]["message"].as_str().unwrap(),
            "Install llvm-objdump",
        );
    }
    let limiter = &json_with_disassembler(&capture, "", "report")["limiter"];
    assert_eq!(*limiter, capture.0.json("report raw")["limiter"]);
}

#[test]
fn the_lds_of_the_metadata_limits_the_waves() {
    let report = inlined_capture().0.json("report raw").to_string();
    assert_contains(
        &report,
        "The LDS holds only 1 workgroup of 40.0 KiB, so the waves of a SIMD are at most 0.5. With 32.0 KiB",
    );
}

#[test]
fn a_capture_without_its_code_has_waves_and_types() {
    let capture = inlined_capture();
    let object = "raw/7_gfx942_code_object_id_1.out";
    let types = capture.0.json("info raw")["tokens_by_type"].clone();
    fs::remove_file(capture.path(object)).unwrap();
    assert_eq!(
        capture.warnings(),
        json!([["missing_code_object", 9], ["unmatched_token", 9]])
    );
    assert_eq!(capture.0.json("info raw")["tokens_by_type"], types);
    assert_eq!(capture.0.json("report raw")["limiter"], Value::Null);

    capture.write(object, &INLINED[..900]);
    assert_eq!(capture.warnings()[2], json!(["unreadable_file", 1]));
    capture.write(
        object,
        &super::streams::code_object("gfx1200", &[V_MOV], &[]),
    );
    assert_contains(
        &capture.0.run("info raw").stderr,
        "is for gfx1200, and the trace is of a gfx9",
    );
}
