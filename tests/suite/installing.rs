//! What comes with the executable.

use std::fs;

use crate::support::assert_contains;
use crate::support::fixture::Fixture;

#[test]
fn completions_and_manual_pages_know_the_commands_and_their_flags() {
    let fixture = Fixture::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_contains(
            &fixture.run(&format!("completions {shell}")).stdout,
            "fail-above",
        );
    }
    assert_eq!(fixture.run("manual man1").status, Some(0));
    let page = |name: &str| fs::read_to_string(fixture.path("man1").join(name)).unwrap();
    assert_contains(&page("wavelens.1"), "wavelens\\-diff(1)");
    assert_contains(&page("wavelens-diff.1"), "fail\\-above");
}
