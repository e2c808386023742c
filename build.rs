//! Gives the program a fingerprint of its sources. Two machines share a store only if theirs agree.

use std::io;
use std::path::Path;

const FOLDERS: [&str; 2] = ["src", "assets"];
const TEXT_EXTENSIONS: [&str; 3] = ["rs", "txt", "json"];

fn main() -> io::Result<()> {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        add(Path::new(folder), &mut hash)?;
    }
    println!("cargo::rustc-env=WAVELENS_SOURCES={hash:016x}");
    Ok(())
}

/// FNV-1a, which unlike the standard hasher is the same in every release of Rust.
fn add(path: &Path, hash: &mut u64) -> io::Result<()> {
    if path.is_dir() {
        let mut entries = path
            .read_dir()?
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| add(entry, hash));
    }
    if path
        .extension()
        .is_some_and(|own| TEXT_EXTENSIONS.iter().any(|text| own == *text))
    {
        // A checkout on Windows may have other line ends.
        for byte in std::fs::read(path)?
            .into_iter()
            .filter(|&byte| byte != b'\r')
        {
            *hash = (*hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    Ok(())
}
