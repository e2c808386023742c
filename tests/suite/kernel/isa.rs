//! Parsing instructions, and the table of GPUs.

use serde_json::json;
use wavelens::isa::{Access, Hold, Kind, Operand, Operation, Registers};

use crate::support::fixture::Fixture;
use crate::support::runs::picked;

/// Each operand with a letter for its access, in order.
fn accesses(text: &str, generation: u32) -> String {
    let word_of = |operand: &Operand| {
        let letter = match operand.access {
            Access::Read => 'r',
            Access::Written => 'w',
            Access::ReadAndWritten => 'x',
            Access::PartlyWritten => 'p',
        };
        assert_eq!(
            text[usize::from(operand.text.start)..usize::from(operand.text.end)],
            operand.registers.to_string()
        );
        format!("{letter}:{}", operand.registers)
    };
    Vec::from_iter(
        Operation::parse(text, generation)
            .operands
            .iter()
            .map(word_of),
    )
    .join(" ")
}

#[test]
fn operands_are_read_or_written() {
    for (generation, text, expected) in [
        (9, "v_fma_f32 v0, -|v1|, s2, 1.0", "w:v0 r:v1 r:s2"),
        (9, "v_fmac_f32_e32 v0, v1, v2", "x:v0 r:v1 r:v2"),
        (
            9,
            "v_add_co_u32_e64 v0, s[2:3], v1, v2",
            "w:v0 w:s[2:3] r:v1 r:v2",
        ),
        (
            9,
            "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]",
            "w:a[0:3] r:v[0:1] r:v[2:3] r:a[0:3]",
        ),
        (
            9,
            "buffer_store_dword v1, v0, s[4:7], 0 offen",
            "r:v1 r:v0 r:s[4:7]",
        ),
        (
            9,
            "buffer_load_dword v0, s[4:7], 0 offen lds",
            "r:v0 r:s[4:7]",
        ),
        (9, "global_atomic_add v0, v1, s[0:1]", "r:v0 r:v1 r:s[0:1]"),
        (
            9,
            "global_atomic_add v2, v0, v1, s[0:1] sc0",
            "w:v2 r:v0 r:v1 r:s[0:1]",
        ),
        (9, "ds_read_u16_d16_hi v1, v0", "p:v1 r:v0"),
        (9, "s_cmp_lt_u32 s0, s1", "r:s0 r:s1"),
        (
            11,
            "v_dual_mov_b32 v0, v1 :: v_dual_fmac_f32 v3, v4, v5",
            "w:v0 r:v1 x:v3 r:v4 r:v5",
        ),
        (12, "v_cmpx_gt_u32_e32 s0, v1", "r:s0 r:v1"),
    ] {
        assert_eq!(accesses(text, generation), expected, "{text}");
    }
}

#[test]
fn an_access_has_its_width_in_each_generation() {
    for (text, bytes) in [
        ("buffer_load_ushort v0, v1, s[0:3], 0 offen", 2),
        ("buffer_load_dwordx4 v[0:3], v4, s[4:7], 0 offen", 16),
        ("global_load_b96 v[0:2], v4, s[0:1]", 12),
        ("ds_read2st64_b64 v[0:3], v4", 16),
        ("ds_store_2addr_b32 v0, v1, v2", 8),
        ("s_load_b256 s[0:7], s[8:9], 0x0", 32),
    ] {
        assert_eq!(Kind::of_text(text).memory().unwrap().bytes, bytes, "{text}");
    }
}

#[test]
fn an_instruction_holds_its_pipe_at_the_rate_of_its_gpu() {
    for (gpu, text, cycles) in [
        ("gfx942", "v_mfma_f32_16x16x16_bf16", 16),
        ("gfx942", "v_mfma_f32_32x32x8_f16", 32),
        ("gfx90a", "v_mfma_f32_32x32x8f16", 64),
        ("gfx942", "v_mfma_f32_16x16x4_f32", 32),
        ("gfx942", "v_mfma_f64_16x16x4_f64", 32),
        ("gfx950", "v_mfma_f64_16x16x4_f64", 64),
        ("gfx950", "v_mfma_f64_4x4x4_4b_f64", 16),
        (
            "gfx950",
            "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:11], 0",
            32,
        ),
        (
            "gfx950",
            "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:11], 0 cbsz:4 blgp:4",
            16,
        ),
        ("gfx942", "v_exp_f32_e32 v0, v1", 16),
        ("gfx950", "v_exp_f32_e32 v0, v1", 8),
        ("gfx908", "v_fma_f64 v[0:1], v[0:1], v[2:3], v[4:5]", 8),
        ("gfx942", "ds_read_b128 v[0:3], v4", 8),
        ("gfx950", "ds_read_b128 v[0:3], v4", 4),
    ] {
        let target = wavelens::isa::Target::named(gpu).unwrap();
        assert_eq!(
            Kind::of_text(text).hold(&target),
            Hold::Cycles(cycles),
            "{text} on {gpu}"
        );
    }
}

#[test]
fn any_text_parses() {
    let parts = [
        "v_mfma_",
        "s_branch ",
        "s_waitcnt ",
        "ds_",
        "v[",
        "]",
        ":",
        "::",
        "x",
        "16",
        "255",
        "99999999999",
        ", ",
        " ",
        "é",
        "-",
        ";",
        "vmcnt(",
        "a",
        "s",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text = String::from_iter((0..rng.usize(..12)).map(|_| parts[rng.usize(..parts.len())]));
        for operand in Operation::parse(&text, rng.u32(9..=12)).operands {
            let name = &text.trim()[usize::from(operand.text.start)..usize::from(operand.text.end)];
            assert_eq!(
                Registers::at_start_of(name).unwrap().0,
                operand.registers,
                "{text}"
            );
        }
    }
}

#[test]
fn an_unknown_instruction_is_kept_and_counted() {
    let fixture = Fixture::running(9, &["v_mov_b32 v0, 0", "quantum_leap v0"]);
    assert_eq!(fixture.json("info TRACE")["unknown_instructions"], 1);
    assert_eq!(
        picked(&fixture.json("isa TRACE"), "text hits code_object address")[2],
        json!(["quantum_leap v0", 1, 3, 8])
    );
}

#[test]
fn the_gpu_is_named_by_the_files_of_its_own_run_or_by_its_instructions() {
    let fixture = Fixture::new();
    let gpu = || picked(&json!([fixture.json("info TRACE")]), "gpu product")[0].clone();
    let write_beside =
        |name: &str, text: &str| std::fs::write(fixture.folder.with_file_name(name), text).unwrap();
    write_beside(
        "5_agent_info.csv",
        "\u{feff}Node_Id;Agent_Type;Name;Product_Name\r\n0;CPU;AMD EPYC;AMD EPYC\r\n1;GPU;gfx942;AMD Instinct MI300X\r\n",
    );
    assert_eq!(gpu(), json!([null, null]));
    write_beside("5_7_shader_engine_0_3.att", "");
    assert_eq!(gpu(), json!(["gfx942", "AMD Instinct MI300X"]));
    assert_eq!(
        Fixture::running(9, &["v_bitop3_b32 v0, v0, v1, v2"]).json("info TRACE")["gpu"],
        "gfx950"
    );
}
