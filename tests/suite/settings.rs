//! The settings file, which every later version must still read.

use std::fs;

use serde_json::{Value, json};
use wavelens::app::SettingsFile;
use wavelens::draw::ThemeName;

/// What the file holds after the theme has been set to dark.
fn after_a_change(content: &str) -> (ThemeName, Vec<String>, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.json");
    fs::write(&path, content).unwrap();
    let mut file = SettingsFile::load(path.clone());
    let mut settings = file.saved.clone();
    let theme = std::mem::replace(&mut settings.theme, ThemeName::Dark);
    settings.recent.push("/new".to_owned());
    file.save_if_changed(&settings);
    (theme, settings.recent, fs::read_to_string(path).unwrap())
}

#[test]
fn format_version_1_opens_whole() {
    let (theme, recent, _) = after_a_change(include_str!("../fixtures/settings-v1.json"));
    assert_eq!(
        (theme, recent[0].as_str()),
        (ThemeName::Light, "/traces/ui_output_agent_1_dispatch_2")
    );
}

#[test]
fn keys_of_a_later_version_survive_a_save() {
    let (.., saved) = after_a_change(r#"{"version": 2, "theme": "light", "layout": [1]}"#);
    let saved: Value = serde_json::from_str(&saved).unwrap();
    assert_eq!(
        ["version", "theme", "recent", "layout"].map(|key| saved[key].clone()),
        [json!(2), json!("dark"), json!(["/new"]), json!([1])]
    );
}

#[test]
fn a_file_that_cannot_be_read_is_left_alone() {
    assert_eq!(after_a_change("{\"theme\": \"li").2, "{\"theme\": \"li");
}

#[test]
fn a_setting_that_cannot_be_read_is_kept_and_the_others_are_saved() {
    let (.., saved) = after_a_change(r#"{"theme": "solarized", "recent": ["/old"]}"#);
    let saved: Value = serde_json::from_str(&saved).unwrap();
    assert_eq!(saved["theme"], "solarized");
    assert_eq!(saved["recent"], json!(["/old", "/new"]));
}
