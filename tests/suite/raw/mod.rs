//! Raw captures: streams that are put together here bit by bit, and those of `generate --raw`.

mod code;
mod damage;
mod folders;
mod gfx9;
mod rdna;
mod round_trip;
mod streams;
