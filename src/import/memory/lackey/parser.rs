//! Turns a block of the log into steps, on any thread.

use std::ops::Range;

use super::Step;
use crate::import::line_records::first_line;
use crate::import::memory::{Op, leading_hex};
use crate::run::builder::Line;

/// Valgrind's own limit is 512.
const LARGEST_ACCESS: u32 = 4096;

/// A line that is no instruction and no access.
pub(super) struct Note {
    pub steps_before: usize,
    /// From 1, within its block.
    pub line: Line,
    pub text: Range<usize>,
}

#[derive(Default)]
pub(super) struct Block {
    /// Those before the block's first instruction have a code of 0.
    pub steps: Vec<Step>,
    pub notes: Vec<Note>,
    pub lines: Line,
    pub last_code: Option<u64>,
}

pub(super) fn is_valgrinds(line: &[u8]) -> bool {
    matches!(line, [b'=', b'=', ..] | [b'-', b'-', ..] | [b'*', b'*', ..])
}

/// A line such as ` S 1fff000608,8` at the start of `text`, and the text after it. An instruction is `Compute`.
#[inline(always)]
pub(super) fn record(text: &[u8]) -> Option<(Op, u64, u32, &[u8])> {
    let ([b' ', kind, b' ', rest @ ..] | [kind, b' ', b' ', rest @ ..] | [kind, b' ', rest @ ..]) = text else {
        return None;
    };
    let op = match kind {
        b'I' => Op::Compute,
        b'L' => Op::Read,
        b'S' => Op::Write,
        b'M' => Op::Modify,
        _ => return None,
    };
    let (address, [b',', rest @ ..]) = leading_hex(rest)? else { return None };
    let (mut size, mut rest) = (0, rest);
    while let ([digit @ b'0'..=b'9', after @ ..], ..=LARGEST_ACCESS) = (rest, size) {
        (size, rest) = (size * 10 + u32::from(digit - b'0'), after);
    }
    let ([b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | rest @ []) = rest else { return None };
    // Valgrind gives some of its own instructions no size.
    ((1..=LARGEST_ACCESS).contains(&size) || op == Op::Compute).then_some((op, address, size, rest))
}

impl Block {
    pub fn parse(&mut self, block: &[u8]) {
        self.steps.clear();
        self.notes.clear();
        let (mut text, mut lines, mut code, mut instructions) = (block, 0, 0, 0);
        while !text.is_empty() {
            lines += 1;
            let Some((op, address, size, rest)) = record(text) else {
                let (line, rest) = first_line(text);
                if !line.is_empty() {
                    self.compute(std::mem::take(&mut instructions), code);
                    let text = block.len() - text.len()..block.len() - rest.len();
                    self.notes.push(Note { steps_before: self.steps.len(), line: lines, text });
                }
                text = rest;
                continue;
            };
            text = rest;
            if op != Op::Compute {
                self.steps.push(Step { address, code, size, instructions: std::mem::take(&mut instructions), op });
            } else if instructions == u16::MAX {
                self.compute(instructions, code);
                (code, instructions) = (address, 1);
            } else {
                (code, instructions) = (address, instructions + 1);
            }
        }
        self.compute(instructions, code);
        (self.lines, self.last_code) = (lines, (code != 0).then_some(code));
    }

    fn compute(&mut self, instructions: u16, code: u64) {
        self.steps.extend((instructions > 0).then_some(Step { code, instructions, ..Step::of(Op::Compute, 0) }));
    }
}
