//! A thread trace small enough to add up by hand, in the shape of ROCm 7.
//!
//! Four waves run the same nine tokens in 408 cycles. The clock of SE 10 is 500 cycles behind that of SE 0.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;
use wavelens::read::{self, Trust};
use wavelens::trace::Progress;
use wavelens::trace::cache::Cache;
use wavelens::trace::thread::ThreadTrace;

/// Engine, SIMD, slot, number and begin.
pub const WAVES: [[i64; 5]; 4] =
    [[0, 0, 0, 0, 1000], [0, 0, 0, 1, 1600], [0, 2, 6, 0, 1040], [10, 1, 0, 0, 504]];
pub const WAVE_CYCLES: i64 = 408;

/// Time from the wave's begin, type, stall, duration and line.
pub const TOKENS: [[i64; 5]; 9] = [
    [8, 1, 0, 4, 1],
    [12, 9, 200, 200, 2],
    [212, 6, 40, 48, 3],
    [264, 6, 0, 4, 4],
    [268, 7, 0, 4, 5],
    [292, 6, 0, 8, 3],
    [300, 6, 0, 4, 4],
    [304, 8, 0, 4, 5],
    [308, 11, 0, 100, 6],
];

pub const CODE: [&str; 7] = [
    "; _Z4tinyPf",
    "s_load_dword s4, s[0:1], 0x0",
    "s_waitcnt lgkmcnt(0)",
    "v_mfma_f32_4x4x4_f16 a[0:3], v0, v2, 0",
    "v_add_u32_e32 v1, 4, v1",
    "s_cbranch_scc1 65532",
    "s_endpgm",
];

pub const FIRST_WAVE: &str = "se0_sm0_sl0_wv0.json";

pub struct Fixture {
    pub root: TempDir,
    pub folder: PathBuf,
}

pub fn wave_file([engine, simd, slot, number, _]: [i64; 5]) -> String {
    format!("se{engine}_sm{simd}_sl{slot}_wv{number}.json")
}

impl Fixture {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let folder = root.path().canonicalize().unwrap().join("run").join("ui_output_agent_7_dispatch_3");
        fs::create_dir_all(&folder).unwrap();
        let fixture = Self { root, folder };
        fixture.write_waves_and_occupancy();
        let row = |(line, text): (usize, &&str)| {
            let source = if line == 0 { String::new() } else { format!("/src/./tiny.hip:{line}") };
            json!([text, 0, line, source, 3, 0x1600 + 4 * line.saturating_sub(1), 0, 0, 0, 0])
        };
        fixture.write(
            "code.json",
            &json!({"code": CODE.iter().enumerate().map(row).collect::<Value>(), "version": "3.0.0"}),
        );
        let reference = 9_007_199_254_740_993_u64;
        let pairs = |first: i64| json!([[first, reference], [first + 200_000, reference + 10_000]]);
        fixture.write(
            "realtime.json",
            &json!({"SE0": pairs(600), "SE10": pairs(100), "metadata": {"frequency": 0}}),
        );
        let samples = json!([[1100, 5, 0, 0, 0, 1, 0], [1150, 9, 0, 0, 0, 1, 1], [1200, 7, 1, 0, 0, 1, 0]]);
        fixture.write("se0_perfcounter.json", &json!({"data": samples}));
        fixture.write(
            "snapshots.json",
            &json!({"/": {"src": {".": {"tiny.hip": "source_0_tiny.hip"}, "gone.h": "source_1_gone.h"}}}),
        );
        fs::write(fixture.folder.join("source_0_tiny.hip"), "void tiny(float*);\n").unwrap();
        fixture
    }

    fn write_waves_and_occupancy(&self) {
        let mut files = Value::Null;
        let mut occupancy =
            json!({"0": [], "10": [], "dispatches": {"0": "0 / 0x0", "1": "3 / 0x1608", "2": "other"}});
        for wave @ [engine, simd, slot, number, begin] in WAVES {
            let end = begin + WAVE_CYCLES;
            let tokens =
                TOKENS.map(|[time, kind, stall, duration, line]| [begin + time, kind, stall, duration, line]);
            let timeline = json!([[1, 8], [2, 4], [3, 0], [3, 200], [4, 40], [2, 20], [2, 36], [3, 100]]);
            let body = json!({
                "cu": 1, "simd": simd, "slot": slot, "id": number, "begin": begin, "end": end,
                "instructions": tokens, "timeline": timeline, "waitcnt": [[2, [[1, 0]]]],
            });
            self.write(&wave_file(wave), &json!({"name": format!("SE{engine}"), "wave": body}));
            files[engine.to_string()][simd.to_string()][slot.to_string()][number.to_string()] =
                json!([wave_file(wave), begin, end]);
            let records = occupancy[engine.to_string()].as_array_mut().unwrap();
            records.extend([json!([begin, 1, simd, slot, 1, 1]), json!([end, 1, simd, slot, 0, 1])]);
        }
        occupancy["0"]
            .as_array_mut()
            .unwrap()
            .extend([json!([1200, 5, 3, 2, 1, 2]), json!([1904, 5, 3, 2, 0, 2])]);
        self.write("occupancy.json", &occupancy);
        let names = ["SQ_A", "SQ_B", "SQ_C", "SQ_D", "SQ_E:4"];
        let index = json!({"gfxip": 9, "gfxv": "vega", "version": "3.0.0", "counter_names": names, "wave_filenames": files});
        self.write("filenames.json", &index);
    }

    pub fn write(&self, name: &str, value: &Value) {
        fs::write(self.folder.join(name), value.to_string()).unwrap();
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut value = serde_json::from_slice(&fs::read(self.folder.join(name)).unwrap()).unwrap();
        change(&mut value);
        self.write(name, &value);
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.folder.join(name)).unwrap();
    }

    /// What the profiler writes when the target CU gets no work.
    pub fn without_waves(self) -> Self {
        self.edit("filenames.json", |index| index["wave_filenames"] = Value::Null);
        self.write("code.json", &json!({"code": null}));
        self
    }

    /// Copies the trace to a folder beside it.
    pub fn copy_to(&self, name: &str) -> PathBuf {
        let copy = self.folder.with_file_name(name);
        fs::create_dir(&copy).unwrap();
        for entry in fs::read_dir(&self.folder).unwrap().flatten() {
            fs::copy(entry.path(), copy.join(entry.file_name())).unwrap();
        }
        copy
    }

    pub fn cache(&self) -> Cache {
        Cache::new(self.root.path().join("cache"))
    }

    pub fn open(&self) -> ThreadTrace {
        read::open(&self.folder, &self.cache(), Trust::SameFiles, &Progress::default()).unwrap()
    }

    /// The executable, with no display and with a cache and settings of its own.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelens"));
        command.current_dir(self.root.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
            .env("WAVELENS_CACHE_DIR", self.cache().folder)
            .env("WAVELENS_CONFIG_DIR", self.root.path().join("config"));
        command
    }

    /// Runs a command line in which `TRACE` is the trace's folder.
    pub fn run(&self, line: &str) -> Ran {
        let arguments =
            line.split(' ').map(|word| if word == "TRACE" { self.folder.as_os_str() } else { word.as_ref() });
        self.command().args(arguments).output().unwrap().into()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let ran = self.run(&format!("{line} --format json"));
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
        serde_json::from_str(&ran.stdout).unwrap()
    }
}

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn assert_refused(&self, status: i32, cause: &str) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{}", self.stderr);
        super::assert_contains(&self.stderr, cause);
    }
}

/// The values of one key in a list of rows.
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}
