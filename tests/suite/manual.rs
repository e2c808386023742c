//! The manual against the program: its commands, the output that it quotes, and its links.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::fixture::Fixture;
use crate::support::host::Host;
use crate::support::workloads::Launch;
use crate::support::{assert_contains, gzipped, kineto};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let folders = [root().to_owned(), root().join("docs")];
    let entries = folders
        .iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|own| own == "md")))
}

/// What the recording commands of the manual would have written.
fn recordings() -> Fixture {
    let fixture = Fixture::new().with_csv_samples();
    fs::rename(fixture.path("prof"), fixture.path("sampled")).unwrap();
    for name in ["before", "after", "out"] {
        fs::rename(fixture.copy_to(name), fixture.path(name)).unwrap();
    }
    fixture.workload("workloads/gemm", &[Launch::gemm()]);
    let training = kineto::training().json();
    for folder in ["traces", "baseline", "new"] {
        fixture.put(&format!("{folder}/trace.json"), training.to_string());
    }
    for rank in [0, 5] {
        let mut own = training.clone();
        own["distributedInfo"] = serde_json::json!({"rank": rank});
        let packed = gzipped(own.to_string().as_bytes());
        fixture.put(&format!("ranks/rank{rank}.json.gz"), packed);
    }
    fixture.run("generate results.db --events 2K");
    fixture
}

#[test]
fn every_command_that_the_manual_shows_works_and_prints_what_is_quoted_after_it() {
    let fixture = recordings();
    let host = Host::start(&fixture);
    let on_host = format!("cluster:{}", fixture.root.path().display());
    let mut commands = 0;
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let mut printed = String::new();
        for block in text.split("```").skip(1).step_by(2) {
            let (language, lines) = block.split_once('\n').unwrap();
            for line in lines.lines() {
                if language == "text" {
                    assert_contains(&printed, line);
                } else if language == "sh" && line.starts_with("wavelens ") {
                    let ran = host.run_in_shell(&line.replace("cluster:/data", &on_host));
                    assert_eq!(ran.status, Some(0), "{line}: {}", ran.stderr);
                    printed = ran.stdout;
                    commands += 1;
                }
            }
        }
    }
    assert!(commands > 30, "{commands}");
}

#[test]
fn the_reference_of_commands_is_what_the_program_prints() {
    let printed = Fixture::new().run("manual").stdout;
    let page = fs::read_to_string(root().join("docs/commands.md")).unwrap();
    assert!(page == printed, "Run `wavelens manual >docs/commands.md`.");
}

fn anchors_of(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let titles = headings.map(|line| line.trim_start_matches(['#', ' ']));
    Vec::from_iter(titles.map(|title| title.to_lowercase().replace(' ', "-")))
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for after_label in text.split("](").skip(1) {
            let (link, _) = after_label.split_once(')').unwrap();
            if link.starts_with("https:") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let is_found = match anchor {
                "" => target.exists(),
                _ => target.exists() && anchors_of(&target).iter().any(|own| own == anchor),
            };
            assert!(is_found, "{}: {link}", page.display());
        }
    }
}
