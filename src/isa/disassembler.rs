//! LLVM's disassembler, which gives instructions their operands.

use std::collections::BTreeMap;
use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::ElfImage;

const PROGRAM: &str = "llvm-objdump";
/// Names the only program to try. Empty, it turns the disassembler off.
const OVERRIDE: &str = "WAVELENS_OBJDUMP";
/// Distributions name the program by its version. Older ones know no GPU that records traces.
const VERSIONS: std::ops::RangeInclusive<u32> = 14..=40;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Disassembler(PathBuf);

impl Disassembler {
    /// Those that are installed: ROCm's first, and then the newest.
    pub fn installed() -> Vec<Self> {
        let mut programs = match env::var_os(OVERRIDE) {
            Some(program) => vec![PathBuf::from(program)],
            None => usual_places(),
        };
        programs.retain(|program| program.is_file());
        programs.into_iter().map(Self).collect()
    }

    /// The text of each instruction, by its offset in `code`. `None` if the program fails or does
    /// not know the GPU.
    pub fn disassemble(
        &self,
        gpu: &str,
        is_wave64: bool,
        code: &[u8],
    ) -> Option<BTreeMap<usize, String>> {
        // An object of our own has no labels to stand for offsets, and no code that never ran.
        let image = ElfImage {
            gpu,
            code,
            ..ElfImage::default()
        };
        let mut file = tempfile::NamedTempFile::new().ok()?;
        file.write_all(&image.to_bytes().ok()?).ok()?;
        let output = Command::new(std::path::absolute(&self.0).ok()?)
            .args(["--disassemble", "--disassemble-zeroes"])
            .arg(format!("--mcpu={gpu}"))
            .args(is_wave64.then_some("--mattr=+wavefrontsize64"))
            .arg(file.path())
            .stdin(Stdio::null())
            .output()
            .ok()?;
        // Of a GPU that it does not know it only warns, and then decodes the code as another's.
        let is_sound = output.status.success() && output.stderr.is_empty();
        is_sound.then(|| {
            String::from_utf8_lossy(&output.stdout)
                .lines()
                .filter_map(instruction)
                .collect()
        })
    }
}

fn usual_places() -> Vec<PathBuf> {
    let executable = |name: &str| format!("{name}{}", env::consts::EXE_SUFFIX);
    let mut programs = Vec::new();
    let rocm = env::var_os("ROCM_PATH").map(PathBuf::from);
    for root in rocm.as_deref().into_iter().chain([Path::new("/opt/rocm")]) {
        programs.push(root.join("llvm/bin").join(executable(PROGRAM)));
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let versioned = VERSIONS.rev().map(|version| format!("{PROGRAM}-{version}"));
    for name in versioned.chain([PROGRAM.to_owned()]) {
        programs.extend(env::split_paths(&path).map(|folder| folder.join(executable(&name))));
    }
    // A relative place could lie in the folder of a trace, which came from anyone.
    programs.retain(|program| program.is_absolute());
    programs
}

/// Of a line like `s_nop 0  // 000000000018: BF800000`.
fn instruction(line: &str) -> Option<(usize, String)> {
    let (text, comment) = line.split_once("// ")?;
    let offset = usize::from_str_radix(comment.split_once(':')?.0, 16).ok()?;
    Some((offset, text.trim().to_owned()))
}
