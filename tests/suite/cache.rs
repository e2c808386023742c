//! The cache saves time, and never changes an answer.

use std::fs;

use serde_json::json;
use wavelens::read::{self, Trust};
use wavelens::trace::Progress;
use wavelens::trace::cache::Cache;

use crate::support::assert_contains;
use crate::support::fixture::{FIRST_WAVE, Fixture};

#[test]
fn a_second_open_imports_nothing() {
    let fixture = Fixture::new();
    let cancelled = Progress::default();
    cancelled.cancel();
    let open = || {
        read::thread::open(
            &fixture.folder,
            &fixture.cache(),
            Trust::SameFiles,
            &cancelled,
        )
    };
    assert_eq!(open().err().unwrap().to_string(), "Loading was cancelled.");
    assert_eq!(fs::read_dir(fixture.cache().folder).unwrap().count(), 0);
    fixture.open();
    assert_eq!(open().unwrap().token_count(), 36);
}

#[test]
fn a_change_to_any_file_is_seen() {
    let fixture = Fixture::new();
    assert_eq!(fixture.json("info TRACE")["tokens"], 36);
    fixture.edit(FIRST_WAVE, |file| file["wave"]["instructions"] = json!([]));
    assert_eq!(fixture.json("info TRACE")["tokens"], 27);
    assert_eq!(fixture.json("cache")["stores"], 1);
}

#[test]
fn nothing_is_said_of_what_a_damaged_store_seemed_to_hold() {
    let fixture = Fixture::new();
    assert_eq!(fixture.run("generate run.db --events 20K").status, Some(0));
    let right = fixture.run("stats run.db");
    let store = fixture.cache().stores().remove(0).path;
    let mut bytes = fs::read(&store).unwrap();
    let length = bytes.len();
    bytes[length / 8..length * 7 / 8].fill(0x55);
    fs::write(&store, bytes).unwrap();
    let again = fixture.run("stats run.db");
    assert_eq!((again.stdout, again.stderr.as_str()), (right.stdout, ""));
}

#[test]
fn a_store_that_is_cut_or_overwritten_anywhere_is_rebuilt() {
    let fixture = Fixture::new();
    assert_eq!(fixture.run("generate big --tokens 20K").status, Some(0));
    let ask = || {
        [
            "isa big --range 100..",
            "waves big",
            "report big",
            "counters big",
        ]
        .map(|line| fixture.json(line))
    };
    let right = ask();
    let store = fixture.cache().stores().remove(0).path;
    let whole = fs::read(&store).unwrap();
    let mut rebuilds = 0;
    for at in (0..whole.len())
        .step_by(whole.len() / 24)
        .chain([whole.len() - 20, whole.len() - 1])
    {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x55;
        fs::write(&store, &damaged).unwrap();
        assert_eq!(ask(), right, "byte {at}");
        rebuilds += usize::from(fs::read(&store).unwrap() != damaged);
    }
    assert!(
        rebuilds >= 10,
        "only {rebuilds} of the damaged bytes were met"
    );
    for length in [0, whole.len() / 2, whole.len() - 1] {
        fs::write(&store, &whole[..length]).unwrap();
        assert_eq!(ask(), right);
    }
}

#[test]
fn the_least_recently_used_store_goes_first() {
    let fixture = Fixture::new();
    let [first, second, third] = ["a", "b", "c"].map(|name| fixture.copy_to(name));
    let store_bytes = fixture.open().trace.store_bytes();
    let cache = Cache {
        limit_bytes: store_bytes * 5 / 2,
        folder: fixture.root.path().join("small"),
    };
    for folder in [&first, &second, &first, &third] {
        // File times can be as coarse as the scheduler's tick.
        std::thread::sleep(std::time::Duration::from_millis(30));
        read::thread::open(folder, &cache, Trust::SameFiles, &Progress::default()).unwrap();
    }
    assert_eq!(
        [first, second, third].map(|folder| cache.find(&folder).is_some()),
        [true, false, true]
    );
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let fixture = Fixture::new();
    fs::write(fixture.cache().folder, "a file, not a folder").unwrap();
    assert_eq!(fixture.json("info TRACE")["tokens"], 36);
    assert_eq!(fixture.json("info demo")["synthetic"], true);
}

#[test]
fn clearing_removes_stores_and_nothing_else() {
    let fixture = Fixture::new();
    let store_bytes = fixture.json("info TRACE")["store_bytes"].clone();
    let keepsake = fixture.cache().folder.join("notes.txt");
    fs::write(&keepsake, "mine").unwrap();
    assert_eq!(fixture.json("cache")["bytes"], store_bytes);
    assert_eq!(fixture.json("cache --clear")["stores"], 0);
    assert!(keepsake.exists());
}

#[test]
fn a_partial_store_is_cleared_once_its_process_is_gone() {
    let fixture = Fixture::new();
    let cache = fixture.cache();
    let _being_built = cache.create().unwrap();
    let abandoned = cache.folder.join("dead.wlpartial");
    fs::write(&abandoned, "half").unwrap();
    cache.clear().unwrap();
    assert_eq!(
        (
            abandoned.exists(),
            fs::read_dir(&cache.folder).unwrap().count()
        ),
        (false, 1)
    );
}

#[test]
#[cfg(unix)]
fn a_change_that_keeps_the_size_and_the_modification_time_is_seen() {
    let fixture = Fixture::new().with_csv_run();
    let rewrite = |path: std::path::PathBuf, from: &str, to: &str| {
        let modified = path.metadata().unwrap().modified().unwrap();
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
        fs::File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(modified)
            .unwrap();
    };
    assert_contains(&fixture.run("stats prof").stdout, "sum");
    assert_contains(&fixture.run("isa TRACE").stdout, "s_endpgm");
    rewrite(fixture.path("prof/7_kernel_trace.csv"), "sum", "max");
    rewrite(fixture.folder.join("code.json"), "s_endpgm", "s_setpri");
    assert_contains(&fixture.run("stats prof").stdout, "max");
    assert_contains(&fixture.run("isa TRACE").stdout, "s_setpri");
}
