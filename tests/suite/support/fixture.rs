//! A thread trace small enough to add up by hand, in the shape of ROCm 7.
//!
//! Four waves run the same nine tokens in 408 cycles. The clock of SE 10 is 500 cycles behind that
//! of SE 0.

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
pub const WAVES: [[i64; 5]; 4] = [
    [0, 0, 0, 0, 1000],
    [0, 0, 0, 1, 1600],
    [0, 2, 6, 0, 1040],
    [10, 1, 0, 0, 504],
];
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
        let folder = root
            .path()
            .canonicalize()
            .unwrap()
            .join("run")
            .join("ui_output_agent_7_dispatch_3");
        fs::create_dir_all(&folder).unwrap();
        let fixture = Self { root, folder };
        fixture.write_waves_and_occupancy();
        let row = |(line, text): (usize, &&str)| {
            let source = if line == 0 {
                String::new()
            } else {
                format!("/src/./tiny.hip:{line}")
            };
            json!([
                text,
                0,
                line,
                source,
                3,
                0x1600 + 4 * line.saturating_sub(1),
                0,
                0,
                0,
                0
            ])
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
        let samples = json!([
            [1100, 5, 0, 0, 0, 1, 0],
            [1150, 9, 0, 0, 0, 1, 1],
            [1200, 7, 1, 0, 0, 1, 0]
        ]);
        fixture.write("se0_perfcounter.json", &json!({"data": samples}));
        fixture.write(
            "snapshots.json",
            &json!({"/": {"src": {".": {"tiny.hip": "source_0_tiny.hip"}, "gone.h": "source_1_gone.h"}}}),
        );
        fs::write(
            fixture.folder.join("source_0_tiny.hip"),
            "void tiny(float*);\n",
        )
        .unwrap();
        fixture
    }

    fn write_waves_and_occupancy(&self) {
        let mut files = Value::Null;
        let mut occupancy = json!({"0": [], "10": [], "dispatches": {"0": "0 / 0x0", "1": "3 / 0x1608", "2": "other"}});
        for wave @ [engine, simd, slot, number, begin] in WAVES {
            let end = begin + WAVE_CYCLES;
            let tokens = TOKENS.map(|[time, kind, stall, duration, line]| {
                [begin + time, kind, stall, duration, line]
            });
            let timeline = json!([
                [1, 8],
                [2, 4],
                [3, 0],
                [3, 200],
                [4, 40],
                [2, 20],
                [2, 36],
                [3, 100]
            ]);
            let body = json!({
                "cu": 1, "simd": simd, "slot": slot, "id": number, "begin": begin, "end": end,
                "instructions": tokens, "timeline": timeline, "waitcnt": [[2, [[1, 0]]]],
            });
            self.write(
                &wave_file(wave),
                &json!({"name": format!("SE{engine}"), "wave": body}),
            );
            files[engine.to_string()][simd.to_string()][slot.to_string()][number.to_string()] =
                json!([wave_file(wave), begin, end]);
            let records = occupancy[engine.to_string()].as_array_mut().unwrap();
            records.extend([
                json!([begin, 1, simd, slot, 1, 1]),
                json!([end, 1, simd, slot, 0, 1]),
            ]);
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
        self.edit("filenames.json", |index| {
            index["wave_filenames"] = Value::Null
        });
        self.write("code.json", &json!({"code": null}));
        self
    }

    /// One wave that runs these instructions once, from line 1. Line `n` starts `100 n` cycles
    /// after the wave does, and a wait on it stalls for `10 n`.
    pub fn running(gfxip: u32, program: &[&str]) -> Self {
        let fixture = Self::new();
        let texts = ["; kernel"].iter().chain(program).enumerate();
        fixture.write("code.json", &json!({"code": texts.map(|(line, text)| json!([text, 0, line, "", 3, 4 * line])).collect::<Value>()}));
        let token = |(line, text): (usize, &&str)| match &text[..2] {
            _ if text.starts_with("s_wait") => {
                json!([1000 + 100 * line, 9, 10 * line, 10 * line, line])
            }
            "ds" => json!([1000 + 100 * line, 5, 0, 4, line]),
            "s_" => json!([1000 + 100 * line, 1, 0, 4, line]),
            "v_" => json!([1000 + 100 * line, 6, 0, 4, line]),
            _ => json!([1000 + 100 * line, 3, 0, 4, line]),
        };
        let tokens = (1..).zip(program).map(token).collect::<Value>();
        let end = 1100 + 110 * program.len();
        fixture.write(
            FIRST_WAVE,
            &json!({"wave": {"cu": 1, "begin": 1000, "end": end, "instructions": tokens}}),
        );
        fixture.edit("filenames.json", |index| {
            (index["gfxip"], index["wave_filenames"]) = (
                json!(gfxip),
                json!({"0": {"0": {"0": {"0": [FIRST_WAVE]}}}}),
            );
        });
        fixture
    }

    /// Rows are a time, four values, a CU and a bank, all on SE 0.
    pub fn with_counters(self, names: &[&str], rows: Value) -> Self {
        self.edit("filenames.json", |index| {
            index["counter_names"] = json!(names)
        });
        self.write("se0_perfcounter.json", &json!({"data": rows}));
        self
    }

    /// Two CUs, sampled every 100 cycles. CU 1 counts nothing at 1200.
    pub fn with_activity(self) -> Self {
        let names = [
            "SQ_BUSY_CU_CYCLES",
            "SQ_VALU_MFMA_BUSY_CYCLES",
            "SQ_ACTIVE_INST_VALU",
            "SQ_ACTIVE_INST_LDS",
            "SQ_INSTS_SALU:4",
        ];
        let rows = json!([
            [1000, 100, 40, 10, 5, 1, 0],
            [1100, 100, 200, 50, 0, 1, 0],
            [1300, 50, 0, 20, 0, 1, 0],
            [1100, 100, 0, 30, 15, 2, 0],
            [1200, 50, 0, 10, 0, 2, 0],
            [1050, 7, 0, 0, 0, 1, 1],
        ]);
        self.with_counters(&names, rows)
    }

    /// Lines 1 and 2 come from lines 1 and 2 of `tiny.hip`, 3 and 4 from a header inlined at its
    /// line 3, and 5 from a file without a copy. Line 6 has no source.
    pub fn with_inlined_source(self) -> Self {
        let inlined = |line| format!("/src/inc/mma.h:{line} -> /src/./tiny.hip:3");
        let sources = [
            "/src/./tiny.hip:1".into(),
            "/src/./tiny.hip:2".into(),
            inlined(2),
            inlined(1),
            "/src/gone.h:9".into(),
            String::new(),
        ];
        self.edit("code.json", |code| {
            (1..)
                .zip(sources)
                .for_each(|(line, source)| code["code"][line][3] = json!(source))
        });
        self.edit("snapshots.json", |tree| {
            tree["/"]["src"]["inc"] = json!({"mma.h": "source_2_mma.h"})
        });
        fs::write(
            self.folder.join("source_0_tiny.hip"),
            "int n = *p;\r\nuse(n);\r\nmma(); // twice\r\n",
        )
        .unwrap();
        fs::write(
            self.folder.join("source_2_mma.h"),
            "step += 4;\nsum = mfma(a, b);",
        )
        .unwrap();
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
        read::thread::open(
            &self.folder,
            &self.cache(),
            Trust::SameFiles,
            &Progress::default(),
        )
        .unwrap()
    }

    /// The executable, with no display and with a cache and settings of its own.
    pub fn command(&self) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_wavelens"))
    }

    pub fn command_of(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.root.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
            .env("WAVELENS_CACHE_DIR", self.cache().folder)
            .env("WAVELENS_CONFIG_DIR", self.root.path().join("config"));
        command
    }

    /// Runs a command line in which `TRACE` is the trace's folder.
    pub fn run(&self, line: &str) -> Ran {
        let arguments = line.split(' ').map(|word| {
            if word == "TRACE" {
                self.folder.as_os_str()
            } else {
                word.as_ref()
            }
        });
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
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            status: output.status.code(),
            stdout,
            stderr,
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn assert_refused(&self, status: i32, cause: &str) {
        assert_eq!(
            (self.status, self.stdout.as_str()),
            (Some(status), ""),
            "{}",
            self.stderr
        );
        super::assert_contains(&self.stderr, cause);
    }
}

/// The values of one key in a list of rows.
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}
