//! Streams and code objects for tests. The bits are spelled out, apart from the reader's constants.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use wavelens::isa::{ElfImage, ExtraSection, FunctionSymbol};
use wavelens::read::{self, Trust};
use wavelens::trace::thread::{ThreadTrace, TokenType};
use wavelens::trace::{Progress, WaveId};

use crate::support::fixture::Fixture;

pub const LOADED_AT: u64 = 0x7f00_0000_0000;
pub const ENTRY: u64 = 0x1600;
pub const STREAM: &str = "raw/7_5_shader_engine_0_1.att";

pub const V_MOV: u32 = 0x7e00_0301;
pub const S_MOV: u32 = 0xbe80_0001;
pub const S_NOP: u32 = 0xbf80_0000;

/// What the profiler writes to say that code object 1 is loaded.
pub const LOAD_MAP: [u32; 8] = [
    0x104,
    0x10_0000,
    0x204,
    LOADED_AT as u32,
    0x304,
    (LOADED_AT >> 32) as u32,
    0x004,
    1 << 2 | 2,
];

pub struct Gfx9 {
    pub bytes: Vec<u8>,
    time: u64,
}

impl Gfx9 {
    pub const END: u32 = 0xbf81_0000;
    pub const BARRIER: u32 = 0xbf8a_0000;
    pub const SET_PC: u32 = 0xbe80_1d00;

    /// CU 1 is traced. The word that announces the load map is missing, as in many real streams.
    pub fn new() -> Self {
        let mut stream = Self {
            bytes: (4_u64 << 13 | 1 << 20).to_le_bytes().into(),
            time: 0,
        };
        for value in LOAD_MAP {
            stream.register(0xc342, value);
        }
        let program = (LOADED_AT + ENTRY) >> 8;
        stream
            .compute_register(0xc, program as u32)
            .compute_register(0xd, (program >> 32) as u32);
        stream
    }

    /// With a wave that starts at cycle 100, in slot 0 of SIMD 1. That SIMD issues first in a tick.
    pub fn with_wave() -> Self {
        let mut stream = Self::new();
        stream.at(100).start(64);
        stream
    }

    pub fn put(&mut self, word: u64, bytes: usize) -> &mut Self {
        self.bytes.extend(&word.to_le_bytes()[..bytes]);
        self
    }

    pub fn at(&mut self, time: u64) -> &mut Self {
        let ticks = (time - self.time) / 4;
        self.time = time;
        self.put(ticks << 4, 2)
    }

    pub fn register(&mut self, address: u64, value: u32) -> &mut Self {
        self.put(
            2 | 1 << 7 | 1 << 15 | address << 16 | u64::from(value) << 32,
            8,
        )
    }

    pub fn compute_register(&mut self, address: u64, value: u32) -> &mut Self {
        self.put(5 | 1 << 7 | address << 9 | u64::from(value) << 16, 6)
    }

    pub fn misc(&mut self, subject: u64) -> &mut Self {
        self.put(subject << 13, 2)
    }

    pub fn start(&mut self, threads: u64) -> &mut Self {
        self.put(3 | 1 << 6 | 1 << 14 | threads << 22, 4)
    }

    pub fn end(&mut self) -> &mut Self {
        self.put(6 | 1 << 6 | 1 << 14, 2)
    }

    /// 1 stalls, 2 issues, and 3 finishes an instruction without a pipe.
    pub fn issue(&mut self, action: u64) -> &mut Self {
        self.put(13 | 1 << 5 | action << 8, 4)
    }

    pub fn class(&mut self, class: u64) -> &mut Self {
        self.put(10 | 1 << 9 | class << 11, 2)
    }

    pub fn address(&mut self, address: u64) -> &mut Self {
        self.put(11 | 1 << 9 | (LOADED_AT + address) >> 2 << 16, 8)
    }

    /// An instruction of each class, one in each tick from the next on.
    pub fn run(&mut self, classes: &[u64]) -> &mut Self {
        for &class in classes {
            self.at(self.time + 4).issue(2).class(class);
        }
        self
    }
}

pub struct Rdna {
    nibbles: Vec<u8>,
    generation: u32,
}

impl Rdna {
    /// SIMD 0 of WGP 0 is traced, and a wave starts in its slot 0 at cycle 10.
    pub fn with_wave(generation: u32, header_flags: u64) -> Self {
        let mut stream = Self {
            nibbles: Vec::new(),
            generation,
        };
        stream.put(0x11 | u64::from(generation - 8) << 7 | header_flags, 64);
        for value in LOAD_MAP {
            stream.put(0b1001 | 0xc342 << 16 | u64::from(value) << 32, 64);
        }
        let program = (LOADED_AT + ENTRY) >> 8;
        stream.put(0b1001 | 1 << 15 | 0xc << 16 | program << 32, 64);
        stream.put(0b1001 | 1 << 15 | 0xd << 16 | program >> 32 << 32, 64);
        stream.wait(10).put(0b01100 | 32 << 25, 32);
        stream
    }

    pub fn put(&mut self, word: u64, bits: u32) -> &mut Self {
        self.nibbles.extend(
            (0..bits / 4).map(|nibble| word.checked_shr(4 * nibble).unwrap_or(0) as u8 & 0xf),
        );
        self
    }

    /// From 4 to 19 cycles.
    pub fn wait(&mut self, cycles: u64) -> &mut Self {
        self.put(0b1000 | (cycles - 4) << 4, 8)
    }

    pub fn valu(&mut self, delta: u64) -> &mut Self {
        self.put(0b011 | delta << 3, 12)
    }

    pub fn operation(&mut self, delta: u64, code: u64) -> &mut Self {
        let fields = if self.generation == 12 {
            delta << 3 | code << 12
        } else {
            delta << 4 | code << 13
        };
        self.put(0b010 | fields, 20)
    }

    pub fn immediate(&mut self, delta: u64) -> &mut Self {
        self.put(0b1101 | delta << 4, 12)
    }

    pub fn ready(&mut self, delta: u64) -> &mut Self {
        self.put(0b10100 | delta << 5 | 1 << 8, 24)
    }

    pub fn address(&mut self, address: u64) -> &mut Self {
        self.put(
            0b010_0001 | (LOADED_AT + address) >> 2 << 16,
            if self.generation == 12 { 72 } else { 64 },
        )
    }

    pub fn end(&mut self, delta: u64) -> &mut Self {
        self.put(0b10101 | delta << 5, 20)
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.nibbles
            .chunks(2)
            .map(|pair| pair[0] | pair.get(1).map_or(0, |high| high << 4))
            .collect()
    }
}

/// One function, `kernel`, at [`ENTRY`].
pub fn code_object(gpu: &str, words: &[u32], extra_sections: &[ExtraSection<'_>]) -> Vec<u8> {
    let code = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let functions = &[FunctionSymbol {
        name: "kernel",
        address: ENTRY,
        bytes: code.len() as u64,
    }];
    ElfImage {
        gpu,
        address: ENTRY,
        code: &code,
        functions,
        extra_sections,
    }
    .to_bytes()
    .unwrap()
}

/// The folder `raw` of a fixture.
pub struct Capture(pub Fixture);

impl Capture {
    pub fn new(gpu: &str, words: &[u32], stream: &[u8]) -> Self {
        Self::with_object(gpu, &code_object(gpu, words, &[]), stream)
    }

    pub fn with_object(gpu: &str, object: &[u8], stream: &[u8]) -> Self {
        let capture = Self(Fixture::new());
        fs::create_dir(capture.path("raw")).unwrap();
        capture.write(&format!("raw/7_{gpu}_code_object_id_1.out"), object);
        capture.write(STREAM, stream);
        capture
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.root.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn open(&self) -> ThreadTrace {
        read::thread::open(
            &self.path(STREAM),
            &self.0.cache(),
            Trust::Never,
            &Progress::default(),
        )
        .unwrap()
    }

    /// Of the first wave: each one's type, start, stall, duration and line.
    pub fn tokens(&self) -> Value {
        let mut tokens = Vec::new();
        self.open().for_each_token(WaveId(0), |_, token| {
            let kind = TokenType::from_class(token.class).name();
            tokens.push(json!([
                kind,
                token.start.0,
                token.stall.0,
                token.duration.0,
                token.name
            ]));
        });
        tokens.into()
    }

    pub fn lines(&self) -> Vec<u64> {
        self.tokens()
            .as_array()
            .unwrap()
            .iter()
            .map(|token| token[4].as_u64().unwrap())
            .collect()
    }

    /// The kind and the count of each, but for the one that depends on what is installed.
    pub fn warnings(&self) -> Value {
        let trace = self.open();
        let mut warnings = trace.trace.warnings().to_vec();
        warnings.retain(|warning| warning.kind != "no_disassembler");
        warnings.sort_by(|left, right| left.kind.cmp(&right.kind));
        warnings
            .iter()
            .map(|warning| json!([warning.kind, warning.count]))
            .collect()
    }
}
