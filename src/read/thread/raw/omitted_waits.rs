//! Putting back the waits at barriers that the hardware of gfx12 left out of the stream.

use super::draft::{cycles_between, end_of};
use crate::trace::thread::{Token, TokenType, Wave, WaveState};
use crate::trace::{Span, Ticks};

#[derive(Clone, Copy, Debug)]
pub struct OmittedWait {
    /// The token that follows it.
    pub before: usize,
    pub line: u32,
}

/// Each fills the gap between its neighbours. `omitted` are in order.
pub fn insert_omitted_waits(wave: &mut Wave, omitted: &[OmittedWait]) {
    if omitted.is_empty() {
        return;
    }
    let mut tokens: Vec<Token> = Vec::with_capacity(wave.tokens.len() + omitted.len());
    let mut spans = Vec::new();
    let mut copied = 0;
    for wait in omitted {
        tokens.extend_from_slice(&wave.tokens[copied..wait.before]);
        copied = wait.before;
        let start = tokens.last().map_or(wave.begin, end_of);
        let next = &mut wave.tokens[wait.before];
        // A token that began when the one before it ended has the wait's cycle in it.
        if next.time == start && next.duration > 1 {
            next.time = next.time + Ticks(1);
            next.duration -= 1;
        }
        let duration = cycles_between(start, next.time);
        let token = Token {
            time: start,
            kind: TokenType::Immed as u32,
            stall: 0,
            duration,
            line: wait.line,
        };
        spans.push(Span::new(start, end_of(&token)));
        tokens.push(token);
    }
    tokens.extend_from_slice(&wave.tokens[copied..]);
    wave.tokens = tokens;
    mark_as_waiting(wave, &spans);
}

fn mark_as_waiting(wave: &mut Wave, spans: &[Span]) {
    let mut spans = spans.iter().peekable();
    let mut time = wave.begin;
    for (state, cycles) in std::mem::take(&mut wave.states) {
        let end = time + Ticks(cycles.into());
        while time < end {
            while spans.next_if(|span| span.end <= time).is_some() {}
            let (own, until) = match spans.peek() {
                Some(span) if span.start <= time => (WaveState::Wait, span.end.min(end)),
                Some(span) => (state, span.start.min(end)),
                None => (state, end),
            };
            wave.states.push((own, cycles_between(time, until)));
            time = until;
        }
    }
}
