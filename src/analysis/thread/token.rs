//! All that is known of one token.

use super::waves::WaveRow;
use crate::trace::thread::{Instruction, ThreadTrace, TokenId, TokenType};
use crate::trace::{Event, NodeId, WaveId};

#[derive(Clone, Debug)]
pub struct TokenFacts<'a> {
    /// In recorded time.
    pub event: Event,
    pub node: NodeId,
    pub kind: TokenType,
    pub instruction: &'a Instruction,
    pub wave: WaveRow,
    /// How often the wave ran this line before.
    pub iteration: u64,
}

pub fn token_facts(thread: &ThreadTrace, id: TokenId) -> Option<TokenFacts<'_>> {
    let (slot, wave) = thread.wave(id.wave);
    let event = thread.token(id)?;
    let earlier = wave.first_token..wave.first_token + u64::from(id.ordinal);
    Some(TokenFacts {
        event,
        node: slot.node,
        kind: TokenType::from_class(event.class),
        instruction: thread.details.isa.get(event.name)?,
        wave: WaveRow::of(thread, id.wave),
        iteration: thread
            .trace
            .lane(slot.node)?
            .count_named(earlier, event.name),
    })
}

/// The ordinals of a wave's tokens of one line, by iteration.
pub fn executions(thread: &ThreadTrace, wave: WaveId, line: u32) -> Vec<u32> {
    let mut ordinals = Vec::new();
    thread.for_each_token(wave, |ordinal, token| {
        ordinals.extend((token.name == line).then_some(ordinal))
    });
    ordinals
}
