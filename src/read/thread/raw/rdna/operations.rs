//! What the code in an instruction's packet stands for: its type, and how long it executes.

use std::ops::RangeInclusive;

use crate::read::thread::raw::header::StreamHeader;
use crate::trace::thread::TokenType::{
    self, Bvh, Flat, Jump, Lds, Msg, Next, Salu, Smem, Trap, Valu, Vmem,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operation {
    /// It is no instruction of the listing.
    #[default]
    None,
    Token {
        kind: TokenType,
        cycles: u32,
    },
    /// The neighbour of the traced SIMD uses a pipe that they share.
    OtherSimd {
        kind: TokenType,
        cycles: u32,
    },
    /// A jump through a register.
    SetAddress,
    Barrier,
    EnterTrap,
    LeaveTrap,
}

/// By code.
pub struct Operations([Operation; 256]);

impl Operations {
    pub fn of(header: &StreamHeader) -> Self {
        let mut table = Self([Operation::None; 256]);
        table.add_common();
        match header.generation {
            10 => table.add_gfx10(header.double_cycles),
            11 => table.add_gfx11(header.double_cycles),
            _ => table.add_gfx12(header),
        }
        table
    }

    #[inline]
    pub fn get(&self, code: u8) -> Operation {
        self.0[usize::from(code)]
    }

    fn add_common(&mut self) {
        self.0[5] = Operation::SetAddress;
        self.0[6] = Operation::EnterTrap;
        self.0[19] = Operation::Barrier;
        self.0[117] = Operation::LeaveTrap;
        self.single(Salu, &[0, 7]);
        self.single(Smem, &[1, 2]);
        self.single(Jump, &[3]);
        self.single(Next, &[4]);
        self.single(Trap, &[8]);
        self.single(Msg, &[9]);
        self.single(Valu, &[10, 18]);
        self.listed(Valu, 11, &[4, 1, 2, 4, 16]);
        self.single(Lds, &[41, 110, 111]);
        // An access takes a cycle for each dword of its address and its data.
        self.rising(Lds, 42..=46, 1);
        self.rising(Vmem, 47..=48, 1);
        self.rising(Vmem, 49..=54, 1);
        self.rising(Vmem, 55..=66, 1);
        self.rising(Vmem, 68..=71, 1);
        self.rising(Vmem, 72..=78, 2);
        self.listed(Bvh, 103, &[8, 9, 11, 12]);
    }

    fn add_gfx10(&mut self, double_cycles: u32) {
        self.listed(
            Valu,
            12,
            &[1, 2, 4, 16, 1, 1].map(|passes| passes * double_cycles),
        );
        self.rising(Flat, 30..=34, 1);
        self.single(Vmem, &[35]);
        self.rising(Vmem, 36..=40, 1);
        self.single(Salu, &[112, 113]);
    }

    fn add_since_gfx11(&mut self) {
        self.rising(Flat, 28..=32, 2);
        self.rising(Vmem, 33..=34, 1);
        self.rising(Vmem, 35..=40, 1);
        self.single(Salu, &[114]);
        self.rising(Valu, 115..=116, 1);
        self.of_other_simd(Lds, 80..=84, 1);
        self.of_other_simd(Flat, 85..=89, 2);
        self.of_other_simd(Lds, 119..=119, 6);
    }

    fn add_gfx11(&mut self, double_cycles: u32) {
        self.add_since_gfx11();
        self.listed(Valu, 10, &[double_cycles]);
        self.listed(Valu, 15, &[double_cycles, 1, 1]);
        self.single(Salu, &[112, 113]);
        self.listed(Lds, 118, &[6]);
        self.of_other_simd(Vmem, 90..=101, 1);
    }

    fn add_gfx12(&mut self, header: &StreamHeader) {
        self.add_since_gfx11();
        self.listed(Bvh, 118, &[6]);
        self.of_other_simd(Lds, 120..=120, 10);
        self.listed(Bvh, 121, &[10]);
        self.single(Msg, &[122, 138]);
        self.single(Salu, &[135, 136, 137]);
        self.listed(Valu, 140, &[8, 16, 32, 64]);
        self.listed(
            Valu,
            146,
            &[
                header.double_cycles,
                header.double_cycles * header.double_derating,
            ],
        );
        self.single(Smem, &[150, 151]);
        self.listed(Salu, 152, &[3]);
        self.single(Valu, &[153]);
        self.listed(Salu, 155, &[2, 5]);
        self.of_other_simd(Vmem, 188..=221, 1);
        self.rising(Vmem, 222..=255, 1);
    }

    /// Each takes one cycle.
    fn single(&mut self, kind: TokenType, codes: &[usize]) {
        codes.iter().for_each(|&code| self.listed(kind, code, &[1]));
    }

    fn listed(&mut self, kind: TokenType, first_code: usize, cycles: &[u32]) {
        for (entry, &cycles) in self.0[first_code..].iter_mut().zip(cycles) {
            *entry = Operation::Token { kind, cycles };
        }
    }

    /// Each takes a cycle more than the one before.
    fn rising(&mut self, kind: TokenType, codes: RangeInclusive<usize>, least_cycles: u32) {
        for (entry, cycles) in self.0[codes].iter_mut().zip(least_cycles..) {
            *entry = Operation::Token { kind, cycles };
        }
    }

    /// Like [`Self::rising`].
    fn of_other_simd(&mut self, kind: TokenType, codes: RangeInclusive<usize>, least_cycles: u32) {
        for (entry, cycles) in self.0[codes].iter_mut().zip(least_cycles..) {
            *entry = Operation::OtherSimd { kind, cycles };
        }
    }
}
