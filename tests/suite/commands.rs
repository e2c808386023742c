//! The command line, through the executable.

use std::fs;
use std::process::Stdio;

use serde_json::json;
use wavelens::draw::ThemeName;

use crate::support::assert_contains;
use crate::support::fixture::{FIRST_WAVE, Fixture, column};
use crate::support::runs::Run;

#[test]
fn a_table_gives_wide_characters_two_cells() {
    let fixture = Fixture::new();
    Run::default()
        .kernel("行列積", [0, 100])
        .kernel("matmul", [200, 300])
        .write(&fixture, "run");
    let table = fixture.run("stats run").stdout;
    let after = |name: &str| {
        let line = table.lines().find(|line| line.contains(name)).unwrap();
        line.split_once(name).unwrap().1
    };
    assert_eq!(after("行列積"), after("matmul"));
}

#[test]
fn isa_sorts_cuts_and_aligns() {
    let expected = "\
line  text                  hits  latency  stall  idle  source             code_object  address
   2  s_waitcnt lgkmcnt(0)     4      800    800     0  /src/./tiny.hip:2            3     5636
   6  s_endpgm                 4      400      0     0  /src/./tiny.hip:6            3     5652
";
    assert_eq!(
        Fixture::new()
            .run("isa TRACE --sort latency --top 2")
            .stdout,
        expected
    );
}

#[test]
fn a_range_keeps_what_overlaps_it_unclipped_on_the_shared_clock() {
    let fixture = Fixture::new();
    // The waits of the waves that begin at 0, 4 and 40 end at 212, 216 and 252.
    let isa = fixture.json("isa TRACE --range 212..216");
    assert_eq!(column(&isa, "latency"), json!([0, 0, 400, 48, 0, 0, 0]));
    assert_eq!(fixture.json("isa TRACE --range 106ns..0.108us"), isa);
    assert_eq!(
        fixture.json("isa TRACE --range .."),
        fixture.json("isa TRACE")
    );
    fixture
        .run("isa TRACE --range 9..5")
        .assert_refused(2, "must end after it starts");
    fixture.remove("realtime.json");
    fixture
        .run("isa TRACE --range ..1us")
        .assert_refused(1, "give the range in cycles");
}

#[test]
fn waves_are_listed_in_the_order_of_their_numbers() {
    let expected = "\
se,cu,simd,slot,wid,begin,end,tokens
0,1,0,0,0,1000,1408,9
0,1,0,0,1,1600,2008,9
0,1,2,6,0,1040,1448,9
10,1,1,0,0,504,912,9
";
    assert_eq!(
        Fixture::new().run("waves TRACE --format csv").stdout,
        expected
    );
}

#[test]
fn text_from_a_trace_stays_text() {
    let fixture = Fixture::new();
    let hostile = "=SUM(A1) \u{1b}[2J";
    fixture.edit("code.json", |code| code["code"][1][0] = json!(hostile));
    assert_eq!(fixture.json("isa TRACE")[1]["text"], hostile);
    assert_contains(&fixture.run("isa TRACE").stdout, r"=SUM(A1) \u{1b}[2J");
    assert_contains(
        &fixture.run("isa TRACE --format csv").stdout,
        r"1,'=SUM(A1) \u{1b}[2J,",
    );
}

#[test]
fn a_parent_folder_opens_its_first_dispatch_with_waves_and_offers_the_others() {
    let fixture = Fixture::new();
    assert_eq!(fixture.run("info .").stderr, "");
    fs::remove_file(
        fixture
            .copy_to("ui_output_agent_7_dispatch_10")
            .join(FIRST_WAVE),
    )
    .unwrap();
    fixture.copy_to("ui_output_agent_7_dispatch_9");
    let fixture = fixture.without_waves();
    assert_contains(
        &fixture.run("info run").stderr,
        "Reading ui_output_agent_7_dispatch_9. Choose with --dispatch",
    );
    let waves = |line| fixture.json(line)["waves"].clone();
    assert_eq!(
        [
            waves("info run"),
            waves("info run --dispatch 10"),
            waves("info run --dispatch ui_output_agent_7_dispatch_3")
        ],
        [4, 3, 0]
    );
    fixture
        .run("info run --dispatch 4")
        .assert_refused(1, "has no dispatch 4");
    assert_eq!(waves("info run/ui_output_agent_7_dispatch_10/code.json"), 3);
}

#[test]
fn wrong_usage_exits_with_2() {
    let fixture = Fixture::new();
    for (line, cause) in [
        ("info", "<PATH>"),
        ("isa TRACE --sort speed", "possible values"),
        ("isa TRACE --range 5", "FROM..TO"),
        ("render TRACE -o a.png --size 5x5", "WIDTHxHEIGHT"),
        ("generate out --tokens many", "whole number"),
        ("bench", "<PATH>"),
        ("render TRACE -o a.jpg", "ends in .png"),
    ] {
        fixture.run(line).assert_refused(2, cause);
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let fixture = Fixture::new();
    let output = fixture
        .command()
        .args(["isa", "run"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), output.stderr.as_slice()),
        (Some(0), &b""[..])
    );
}

#[test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "only Linux can be without a display"
)]
fn without_a_display_the_window_gives_way_to_info() {
    let fixture = Fixture::new();
    let ran = fixture.run("TRACE");
    assert_eq!(
        (ran.status, &ran.stdout),
        (Some(0), &fixture.run("info TRACE").stdout)
    );
    assert_contains(&ran.stderr, "wavelens render");
    assert_eq!(fixture.json("demo")["synthetic"], true);
}

#[test]
fn render_draws_the_view_theme_and_range_that_it_is_asked_for() {
    let fixture = Fixture::new();
    let render = |flags: &str| {
        let ran = fixture.run(&format!("render TRACE -o out.png --size 900x500 {flags}"));
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
        let picture = image::open(fixture.root.path().join("out.png"))
            .unwrap()
            .into_rgba8();
        assert_eq!(picture.dimensions(), (900, 500));
        move |color: wavelens::draw::Color| {
            picture.pixels().filter(|pixel| pixel.0 == color.0).count()
        }
    };
    let dark = ThemeName::Dark.theme();
    let light = ThemeName::Light.theme();
    let whole = render("--view compute-unit");
    let waits_only = render("--range 60..200");
    assert!(whole(dark.tokens["MSG"]) > 2000 && waits_only(dark.tokens["MSG"]) <= 100);
    let global = render("--view global --theme light");
    assert!(global(light.background) > 200_000 && global(light.kernels[1]) > 2000);
}

#[test]
fn render_refuses_what_it_cannot_honour() {
    let fixture = Fixture::new();
    fixture
        .run("render run -o run/ui_output_agent_7_dispatch_3/a.png")
        .assert_refused(1, "never writes to");
    fixture
        .run("render TRACE -o a.png --range 5000..6000")
        .assert_refused(1, "covers 0..1008 cycles");
    fixture
        .run("render TRACE -o missing/a.png --size 320x240")
        .assert_refused(1, "a.png could not be written");
}

#[test]
fn bench_reaches_single_events_and_reports_every_key() {
    let fixture = Fixture::new();
    let bench = |flags: &str| {
        fixture.json(&format!(
            "bench --tokens 200K --size 800x500 --frames 120{flags}"
        ))
    };
    let report = bench("");
    assert_eq!(
        [
            &report["items"],
            &report["frames"],
            &report["width"],
            &report["height"]
        ],
        [200_000, 120, 800, 500]
    );
    assert!(report["closest_view_ticks"].as_i64().unwrap() < 400);
    assert!(
        report["adapter"].is_string()
            && report["software"].is_boolean()
            && report.get("peak_rss_bytes").is_some()
    );
    for key in [
        "/frame_ms/p50",
        "/frame_ms/p99",
        "/frame_ms/max",
        "/cpu_ms/p50",
        "/quads_per_frame/p50",
        "/quads_per_s",
        "/density_items_per_s",
        "/density_pass_items_per_s",
        "/upload_bytes_per_s",
        "/part_ms/canvas/p50",
        "/empty_frame_ms/p50",
        "/first_picture_ms",
        "/build_s",
        "/store_bytes",
    ] {
        assert!(
            report.pointer(key).unwrap().as_f64().unwrap() > 0.0,
            "{key}"
        );
    }
    let most_quads =
        |report: &serde_json::Value| report["quads_per_frame"]["max"].as_u64().unwrap();
    assert!(most_quads(&bench(" --no-lod")) > 10 * most_quads(&report));
}

#[test]
fn bench_plays_every_view_and_irregular_events() {
    let bench = |flags: &str| {
        Fixture::new().json(&format!(
            "bench --size 800x500 --frames 2 --every-view {flags}"
        ))
    };
    let views = crate::support::fixture::column(&bench("--tokens 20K")["views"], "view");
    assert_eq!(
        views.as_array().unwrap()[..4],
        ["compute-unit", "compute-unit", "utilization", "utilization"]
    );
    let irregular = bench("--events 20K --irregular");
    assert_eq!(
        (&irregular["items"], &irregular["views"][1]["fits_rows"]),
        (&20_000.into(), &true.into())
    );
    assert!(irregular["hide_track_ms"]["max"].as_f64().unwrap() > 0.0);
}
