//! Giving each token of a wave its instruction, by walking the code from the addresses that the
//! stream tells.

use std::collections::BTreeMap;
use std::ops::Range;

use super::code::{Listing, NO_LINE, Step};
use super::draft::{Draft, cycles_between, end_of};
use super::header::StreamHeader;
use super::load_map::CodeAddress;
use super::omitted_waits::{OmittedWait, insert_omitted_waits};
use crate::isa::TokenClass;
use crate::trace::Ticks;
use crate::trace::thread::{Token, TokenType, Wave};

/// The scale of an MFMA is loaded in the tick before its token.
const SCALE_CYCLES: u32 = 4;
/// So many tokens that fit show that the code is the one that ran.
const PROVING_TOKENS: usize = 64;
/// So many tokens decide whether an instruction left one.
const TOKENS_AHEAD: usize = 16;

/// Whether an instruction of this class leaves this token when it runs as usual.
#[inline(always)]
fn fits(class: TokenClass, token: &Token) -> bool {
    const fn of(kind: TokenType) -> u32 {
        1 << kind as u32
    }
    let kinds = match class {
        TokenClass::Silent => 0,
        TokenClass::ScalarMemory => of(TokenType::Smem),
        TokenClass::ScalarAlu => of(TokenType::Salu),
        TokenClass::VectorMemory => of(TokenType::Vmem) | of(TokenType::Flat),
        TokenClass::Flat => of(TokenType::Flat),
        TokenClass::Lds => of(TokenType::Lds),
        TokenClass::RayTracing => of(TokenType::Bvh),
        TokenClass::VectorAlu | TokenClass::ScaledMatrix | TokenClass::WideMove => {
            of(TokenType::Valu)
        }
        TokenClass::Branch => of(TokenType::Jump) | of(TokenType::Next),
        TokenClass::Immediate
        | TokenClass::Wait
        | TokenClass::TwoPartBarrier
        | TokenClass::BarrierWait => of(TokenType::Immed) | of(TokenType::Msg),
    };
    kinds >> token.kind & 1 == 1
}

#[inline(always)]
fn is(token: &Token, kind: TokenType) -> bool {
    token.kind == kind as u32
}

#[inline(always)]
fn line_after(step: Step, token: &Token) -> u32 {
    if is(token, TokenType::Jump) {
        step.target
    } else {
        step.next
    }
}

/// What did not go as the code says.
#[derive(Debug, Default)]
pub struct Irregularities {
    /// How often a wave's tokens stopped fitting, by the line that was due.
    pub mismatches: BTreeMap<u32, u64>,
    /// How often each line left no token.
    pub passed_over: BTreeMap<u32, u64>,
    /// The tokens that ran from an address which is not in the listing.
    pub unlisted: BTreeMap<CodeAddress, u64>,
}

enum Misfit {
    FitsAfterAll,
    Trap,
    LeftNoToken,
    /// The trace ended before the token's class came.
    CutOff,
    Unexplained,
}

/// Stitches the waves of one stream.
pub struct Stitcher<'a> {
    pub listing: &'a Listing,
    header: StreamHeader,
    /// Of the wave at hand.
    omitted: Vec<OmittedWait>,
    pub irregularities: Irregularities,
}

impl<'a> Stitcher<'a> {
    pub fn new(listing: &'a Listing, header: StreamHeader) -> Self {
        Self {
            listing,
            header,
            omitted: Vec::new(),
            irregularities: Irregularities::default(),
        }
    }

    /// Tokens that have no certain instruction keep [`NO_LINE`].
    pub fn stitch(&mut self, draft: &mut Draft) {
        let count = draft.wave.tokens.len();
        let mut start = 0;
        for (position, anchor) in draft.anchors.iter().enumerate() {
            start = anchor.token.clamp(start, count);
            let end = draft
                .anchors
                .get(position + 1)
                .map_or(count, |next| next.token.clamp(start, count));
            if let Some(address) = anchor.address {
                self.stitch_run(&mut draft.wave, start..end, address, &draft.losses);
            }
        }
        insert_omitted_waits(&mut draft.wave, &self.omitted);
        self.omitted.clear();
    }

    /// `address` is that of the first of `run`. Packets were lost before each of `losses`.
    fn stitch_run(
        &mut self,
        wave: &mut Wave,
        run: Range<usize>,
        address: CodeAddress,
        losses: &[usize],
    ) {
        let line = self.listing.line_at(address);
        if line == NO_LINE {
            // The address of the trap handler has only its trap after it.
            let tokens = wave.tokens[run]
                .iter()
                .filter(|token| !is(token, TokenType::Trap));
            *self.irregularities.unlisted.entry(address).or_default() += tokens.count() as u64;
            return;
        }
        let Some(mismatch) = self.follow(wave, run.clone(), line) else {
            return;
        };
        // Tokens can fit the wrong lines by chance for a while.
        let first_loss = losses.get(losses.partition_point(|&loss| loss <= run.start));
        let sound_end = first_loss.map_or(mismatch, |&loss| loss.min(mismatch));
        let is_proven = sound_end - run.start >= PROVING_TOKENS;
        let doubtful = if is_proven { sound_end } else { run.start };
        wave.tokens[doubtful..mismatch]
            .iter_mut()
            .for_each(|token| token.line = NO_LINE);
        while self
            .omitted
            .pop_if(|wait| wait.before >= doubtful)
            .is_some()
        {}
    }

    /// `line` is that of the first of `run`. Returns the first token that does not fit, if any.
    fn follow(&mut self, wave: &mut Wave, run: Range<usize>, mut line: u32) -> Option<usize> {
        let mut index = run.start;
        while index < run.end {
            let step = self.listing.steps[line as usize];
            let tokens = &mut wave.tokens[index..run.end];
            if step.class == TokenClass::BarrierWait && self.is_omitted(step, tokens) {
                self.omitted.push(OmittedWait {
                    before: index,
                    line,
                });
                line = step.next;
                continue;
            }
            if !fits(step.class, &tokens[0]) {
                match self.explain(step, tokens) {
                    Misfit::FitsAfterAll => {}
                    Misfit::Trap => {
                        index += 1;
                        continue;
                    }
                    Misfit::LeftNoToken => {
                        *self.irregularities.passed_over.entry(line).or_default() += 1;
                        line = step.next;
                        continue;
                    }
                    Misfit::CutOff => return None,
                    Misfit::Unexplained => {
                        *self.irregularities.mismatches.entry(line).or_default() += 1;
                        return Some(index);
                    }
                }
            }
            tokens[0].line = line;
            let next = line_after(step, &tokens[0]);
            match step.class {
                TokenClass::TwoPartBarrier => {
                    if let [arrival, departure, ..] = tokens
                        && is(arrival, TokenType::Msg)
                        && is(departure, TokenType::Immed)
                    {
                        departure.line = line;
                        index += 1;
                    }
                }
                TokenClass::WideMove => {
                    tokens[0].duration = tokens[0].duration.max(tokens[0].stall.saturating_add(2))
                }
                TokenClass::ScaledMatrix => add_scale(wave, index),
                _ => {}
            }
            index += 1;
            line = next;
        }
        None
    }

    /// Why the first token is not of the type of `step`.
    #[cold]
    fn explain(&self, step: Step, tokens: &mut [Token]) -> Misfit {
        if is(&tokens[0], TokenType::Trap) {
            Misfit::Trap
        } else if is(&tokens[0], TokenType::None) {
            Misfit::CutOff
        } else if self.fits_after_all(step, tokens) {
            Misfit::FitsAfterAll
        } else if self.left_no_token(step, tokens) {
            Misfit::LeftNoToken
        } else {
            Misfit::Unexplained
        }
    }

    /// The hardware may drop an access without active lanes, or an instruction that only sets a
    /// mode. That is believed only if all the next tokens bear it out.
    fn left_no_token(&self, step: Step, tokens: &[Token]) -> bool {
        let may_be_dropped = |step: &Step| {
            matches!(
                step.class,
                TokenClass::VectorMemory | TokenClass::Flat | TokenClass::Immediate
            )
        };
        let steps = std::iter::successors(Some(step), |step| {
            Some(self.listing.steps[step.next as usize])
        });
        let mut dropped = steps.take(TOKENS_AHEAD).take_while(may_be_dropped);
        dropped.any(|step| self.fitting(step.next, tokens) == TOKENS_AHEAD)
    }

    /// Whether the first token is that of `step` although its type is another. It may reorder them.
    fn fits_after_all(&self, step: Step, tokens: &mut [Token]) -> bool {
        if self.header.generation >= 10 {
            return is_skipped(step.class, &tokens[0]);
        }
        // Neighbours that go to different pipes can report their classes in the wrong order.
        let following = self.listing.steps[step.next as usize];
        let [first, second, ..] = tokens else {
            return false;
        };
        let are_swapped = step.class != TokenClass::Branch
            && fits(step.class, second)
            && fits(following.class, first);
        if are_swapped {
            std::mem::swap(first, second);
        }
        are_swapped
    }

    /// Whether a wait at a barrier left no token. Where tokens fit either way, it left none.
    fn is_omitted(&self, wait: Step, tokens: &[Token]) -> bool {
        let can_be_its_token = is(&tokens[0], TokenType::Immed);
        self.header.omits_barrier_waits
            && (!can_be_its_token
                || self.fitting(wait.next, tokens) > self.fitting(wait.next, &tokens[1..]))
    }

    /// How many of the first tokens fit the code from `line` on.
    fn fitting(&self, mut line: u32, tokens: &[Token]) -> usize {
        let mut is_departure = false;
        for (count, token) in tokens.iter().take(TOKENS_AHEAD).enumerate() {
            if is_departure {
                is_departure = false;
                continue;
            }
            let step = self.listing.steps[line as usize];
            let is_bypass = self.header.generation >= 10 && is_skipped(step.class, token);
            if !fits(step.class, token) && !is_bypass {
                return count;
            }
            is_departure = step.class == TokenClass::TwoPartBarrier && is(token, TokenType::Msg);
            line = line_after(step, token);
        }
        TOKENS_AHEAD
    }
}

/// From gfx10 on, an instruction that has no active lane bypasses its pipe.
fn is_skipped(class: TokenClass, token: &Token) -> bool {
    use TokenClass::{Flat, Lds, ScalarMemory, VectorAlu, VectorMemory};
    is(token, TokenType::Immed)
        && matches!(class, ScalarMemory | VectorMemory | Flat | Lds | VectorAlu)
}

/// Lengthens the token of a scaled MFMA by the loading of its scale, as far as there is room.
fn add_scale(wave: &mut Wave, index: usize) {
    let earliest = wave.tokens[..index].last().map_or(wave.begin, end_of);
    let latest = wave
        .tokens
        .get(index + 1)
        .map_or(wave.end, |next| next.time);
    let token = &mut wave.tokens[index];
    let room_after = cycles_between(end_of(token), latest);
    let mut added = 0;
    if token.time > earliest {
        token.time = token.time - Ticks(SCALE_CYCLES.into());
        added += SCALE_CYCLES;
    }
    if room_after > 0 {
        added += SCALE_CYCLES;
    }
    token.duration = token.duration.saturating_add(added);
}
