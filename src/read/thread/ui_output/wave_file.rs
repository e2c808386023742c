//! Parsing the file of one wave.

use serde_json::Value;

use super::context::checked_time;
use super::scanner::Scanner;
use crate::read::thread::folder::FileError;
use crate::read::whole_number::WholeNumber;
use crate::trace::thread::{Token, Wave, WaveState};

/// Fills all of `wave` but its `wid`, and says how many records had impossible values.
pub fn parse_wave(text: &str, wave: &mut Wave) -> Result<u64, FileError> {
    wave.tokens.clear();
    wave.states.clear();
    wave.waits.clear();
    wave.launch.clear();
    wave.cu = None;
    let mut begin = None;
    let mut end = None;
    let mut invalid = 0;
    let mut wave_member = |scanner: &mut Scanner<'_>, key: &str| match key {
        "begin" => scanner.integer().map(|time| begin = checked_time(time)),
        "end" => scanner.integer().map(|time| end = checked_time(time)),
        "cu" => scanner
            .value::<Option<f64>>()
            .map(|cu| wave.cu = cu.filter(|&cu| cu >= 0.0).map(|cu| cu as u32)),
        "instructions" => scanner.token_rows(|row| match row.and_then(token) {
            Some(token) => wave.tokens.push(token),
            None => invalid += 1,
        }),
        "timeline" => scanner.list(|scanner| {
            let [state, cycles] = scanner.row()?.unwrap_or([-1; 2]);
            let known = usize::try_from(state)
                .ok()
                .and_then(|state| WaveState::ALL.get(state));
            let cycles = u32::try_from(cycles).ok();
            invalid += u64::from(known.is_none() || cycles.is_none());
            // An unknown state keeps its cycles, or all later ones would move.
            wave.states
                .extend(cycles.map(|cycles| (known.copied().unwrap_or(WaveState::Empty), cycles)));
            Ok(())
        }),
        "waitcnt" => scanner.list(|scanner| {
            invalid += u64::from(!wait_entry(scanner, &mut wave.waits)?);
            Ok(())
        }),
        "dispatcher" | "me_id" | "pipe_id" | "workgroup_id" | "cluster_id" => {
            let value = scanner
                .value::<Value>()?
                .whole_i64()
                .filter(|&value| value >= 0);
            wave.launch
                .extend(value.map(|value| (key.to_owned(), value)));
            Ok(())
        }
        _ => scanner.skip(),
    };
    let mut scanner = Scanner::new(text);
    scanner.object(|scanner, key| {
        if key == "wave" {
            scanner.object(&mut wave_member)
        } else {
            scanner.skip()
        }
    })?;
    scanner.finish()?;
    let (Some(begin), Some(end)) = (begin, end) else {
        return Err(FileError::Malformed(
            "it has no wave with a usable begin and end".to_owned(),
        ));
    };
    wave.begin = begin;
    wave.end = end;
    Ok(invalid)
}

/// Appends `[wait, [[line, 0], ...]]` to a wave's list, and says whether it had that shape.
fn wait_entry(scanner: &mut Scanner<'_>, waits: &mut Vec<u32>) -> Result<bool, FileError> {
    let start = waits.len();
    let mut item = 0;
    let has_shape = scanner.or_skip(|scanner| {
        let mut push = |line: Option<i64>| {
            let line = line.and_then(|line| line.try_into().ok());
            line.map(|line| waits.push(line))
                .ok_or_else(|| FileError::Malformed(String::new()))
        };
        scanner.list(|scanner| {
            item += 1;
            match item {
                1 => push(Some(scanner.integer()?)).and_then(|()| push(Some(0))),
                2 => scanner.list(|scanner| push(scanner.row::<2>()?.map(|[line, _]| line))),
                _ => scanner.skip(),
            }
        })
    })?;
    match waits.len() - start {
        length @ 3.. if has_shape.is_some() => waits[start + 1] = length as u32 - 2,
        _ => waits.truncate(start),
    }
    Ok(has_shape.is_some())
}

#[inline]
fn token([time, kind, stall, duration, line]: [i64; 5]) -> Option<Token> {
    Some(Token {
        time: checked_time(time)?,
        kind: kind.try_into().ok()?,
        stall: stall.try_into().ok()?,
        duration: duration.try_into().ok()?,
        line: line.try_into().ok()?,
    })
}
