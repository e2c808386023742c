//! The executable in a real window, under Xvfb and driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use wavelens::draw::{Color, ThemeName};

use crate::support::assert_contains;
use crate::support::fixture::Fixture;

const WIDTH: usize = 1200;
const HEIGHT: usize = 700;

/// Only a guard against waiting for ever.
const PATIENCE: Duration = Duration::from_secs(120);

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "never saw {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn the_window_draws_a_trace_takes_a_click_and_quits() {
    let fixture = Fixture::new();
    let mut server = Command::new("Xvfb");
    server
        .args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &format!("{WIDTH}x{HEIGHT}x24"),
            "-fbdir",
        ])
        .arg(fixture.root.path());
    let mut server = KilledOnDrop(
        server
            .stdout(Stdio::piped())
            .spawn()
            .expect("Xvfb is needed; `make test` installs it"),
    );
    let display = format!(
        ":{}",
        BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap()
    );
    let mut window = fixture.command();
    // Only the software driver can present to Xvfb.
    window
        .arg(&fixture.folder)
        .env("DISPLAY", &display)
        .env("WINIT_X11_SCALE_FACTOR", "1")
        .env("WGPU_ADAPTER_NAME", "llvmpipe");
    let mut window = KilledOnDrop(window.spawn().unwrap());

    let xdotool = |line: &str| {
        let ran = Command::new("xdotool")
            .env("DISPLAY", &display)
            .args(line.split(' '))
            .status();
        assert!(
            ran.expect("xdotool is needed; `make test` installs it")
                .success(),
            "xdotool {line}"
        );
    };
    // The screen is the end of that file, as blue, green, red and padding. Finds the last run of a
    // colour.
    let find = |Color([red, green, blue, _]): Color| {
        let file = std::fs::read(fixture.root.path().join("Xvfb_screen0")).ok()?;
        let pixels: &[[u8; 4]] = file[file.len() - WIDTH * HEIGHT * 4..].as_chunks().0;
        let at = pixels
            .windows(30)
            .rposition(|run| run.iter().all(|pixel| pixel[..3] == [blue, green, red]))?;
        Some((at % WIDTH, at / WIDTH))
    };
    let theme = ThemeName::Dark.theme();
    let (x, y) = wait_for("an s_endpgm token", || find(theme.tokens["MSG"]));
    let highlight = theme.highlight.over(theme.background, 0.25);
    assert_eq!(find(highlight), None);
    xdotool(&format!(
        "search --name dispatch_3 windowfocus mousemove {x} {} sleep 0.3 click 1",
        y - 4
    ));
    wait_for("a highlighted line", || find(highlight));

    xdotool("key ctrl+q");
    assert!(wait_for("the window close", || window.0.try_wait().unwrap()).success());
    assert_contains(
        &std::fs::read_to_string(fixture.root.path().join("config/settings.json")).unwrap(),
        "dispatch_3",
    );
}
