//! `se<n>_perfcounter.json`: samples of up to eight counters, in two banks of four.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::context::{INVALID_RECORD, Import, checked_time};
use super::scanner::Scanner;
use crate::read::thread::folder::FileError;
use crate::trace::thread::{CounterPlace, ThreadBuilder};
use crate::trace::{BuildError, Time};

/// By CU and bank.
type Banks = BTreeMap<(u8, u8), Vec<(Time, [f64; 4])>>;

pub fn read(import: &Import<'_>, builder: &ThreadBuilder<'_>) -> Result<(), BuildError> {
    let engine_of = |name: &str| {
        name.strip_prefix("se")?
            .strip_suffix("_perfcounter.json")?
            .parse()
            .ok()
    };
    let files: Vec<(u32, &str)> = import
        .folder
        .names()
        .filter_map(|name| Some((engine_of(name)?, name)))
        .collect();
    files.into_par_iter().try_for_each(|(engine, name)| {
        import.progress.check()?;
        let mut banks = Banks::new();
        import.or_warn(name, scan(import, name, &mut banks));
        for ((cu, bank), records) in banks {
            let place = CounterPlace {
                engine,
                cu: cu.into(),
                number: 4 * u32::from(bank),
            };
            builder.add_counter_bank(place, import.index.counter_names(), &records)?;
        }
        Ok(())
    })
}

fn scan(import: &Import<'_>, name: &str, banks: &mut Banks) -> Result<(), FileError> {
    let mut buffer = Vec::new();
    let text = import.folder.content(name, &mut buffer)?;
    let mut add_record = |scanner: &mut Scanner<'_>| {
        let [time, values @ .., cu, bank] = scanner.row::<7>()?.unwrap_or([-1; 7]);
        match (checked_time(time), u8::try_from(cu), u8::try_from(bank)) {
            (Some(time), Ok(cu), Ok(bank)) => {
                banks
                    .entry((cu, bank))
                    .or_default()
                    .push((time, values.map(|value| value as f64)));
            }
            _ => import.warnings.add(INVALID_RECORD, 1, name),
        }
        Ok(())
    };
    let mut scanner = Scanner::new(&text);
    scanner.object(|scanner, key| {
        if key == "data" {
            scanner.list(&mut add_record)
        } else {
            scanner.skip()
        }
    })?;
    scanner.finish()
}
