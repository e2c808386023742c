//! The report's page, in Chromium.

use std::process::Command;

use crate::support::assert_contains;
use crate::support::fixture::Fixture;
use crate::support::runs::{HEALTHY, Run};

const HOSTILE: &str = "</td><script>document.title='ran'</script><img src=x onerror=alert(1)>&lt;";

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Chromium")]
fn a_browser_shows_the_page_with_names_as_text() {
    let fixture = Fixture::new();
    let mut run = Run::default();
    run.kernel("k", [10, 110])
        .range(HOSTILE, [120, 400])
        .launch(390)
        .work("k", [410, 510], HEALTHY)
        .write(&fixture, "prof");
    // A driver that does not exist shows that none is needed.
    let status = fixture
        .command()
        .env("VK_DRIVER_FILES", "none")
        .args(["report", "prof", "-o", "report.html"])
        .output()
        .unwrap()
        .status;
    assert!(status.success());
    let browse = |action: String| {
        let flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--window-size=1200,900",
        ];
        let profile = format!("--user-data-dir={}", fixture.path("browser").display());
        let ran = Command::new("chromium")
            .args(flags)
            .args([profile, action])
            .arg(fixture.path("report.html"))
            .output();
        String::from_utf8(ran.expect("the package chromium is installed").stdout).unwrap()
    };
    let page = browse("--dump-dom".to_owned());
    assert_contains(
        &page,
        "<h3>The GPU idles while the host does its own work</h3>",
    );
    assert_contains(
        &page,
        ">&lt;/td&gt;&lt;script&gt;document.title='ran'&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;&amp;lt;</td>",
    );
    assert!(
        ["<title>ran", "><script", "\"><img", "http:", "https:"]
            .iter()
            .all(|mark| !page.contains(mark))
    );

    browse(format!(
        "--screenshot={}",
        fixture.path("page.png").display()
    ));
    let picture = image::open(fixture.path("page.png")).unwrap().into_rgb8();
    let widest = picture
        .rows()
        .map(|row| row.filter(|pixel| pixel.0 == [0x2e, 0x9e, 0x78]).count())
        .max()
        .unwrap();
    assert!(
        widest.abs_diff(68 * 16 * 2 / 5) <= 2,
        "compute is two fifths of the bar, and not {widest} pixels"
    );
    fixture
        .run("report prof -o prof/7_kernel_trace.csv")
        .assert_refused(1, "never writes to");
}
