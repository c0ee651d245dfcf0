//! The log of valgrind's lackey tool, with or without the marks that `scripts/record-memory` adds.

mod parser;
mod scheduler;
mod sorter;

use bytemuck::{CheckedBitPattern, NoUninit};

use self::parser::Block;
use self::sorter::Sorter;
use super::queues::Queues;
use super::{Cast, Op};
use crate::import::line_blocks::{self, Ending};
use crate::import::line_records::filled_lines;
use crate::import::{Format, Trace};
use crate::run::builder::Builder;
use crate::run::{RepairKind, Result};

pub(in crate::import) const FORMAT: Format = Format {
    name: "lackey",
    about: "valgrind's lackey logs",
    recognises: |head| {
        let top = filled_lines(head).take(40);
        let is_title = |line: &[u8]| line.starts_with(b"==") && line.ends_with(b"Lackey, an example Valgrind tool");
        let records = top.clone().filter(|line| parser::record(line).is_some()).count();
        top.clone().any(is_title) || 2 * records > top.filter(|line| !parser::is_valgrinds(line)).count()
    },
    recognises_in_folder: None,
    has_a_file_per_process: false,
    takes_time_unit: false,
    read: |trace, builder| super::simulate(trace, builder, record),
};

/// An operation, and the instructions of its thread since the one before.
#[derive(Clone, Copy, NoUninit, CheckedBitPattern)]
#[repr(C)]
struct Step {
    address: u64,
    code: u64,
    size: u32,
    instructions: u16,
    op: Op,
}

impl Step {
    fn of(op: Op, address: u64) -> Self {
        Self { address, code: 0, size: 0, instructions: 0, op }
    }
}

/// The steps of each thread, and what they wait for.
struct Log {
    queues: Queues<Step>,
    /// For each gate, the posts that open it.
    gates: Vec<u32>,
}

fn record(trace: &mut Trace, builder: &mut Builder) -> Result<(Log, Cast)> {
    let input = trace.open(0, builder)?;
    let (mut sorter, mut lines, mut code) = (Sorter::new(trace.progress())?, 0, 0);
    let mut has_accesses = false;
    let ending = line_blocks::stream(
        input,
        |text, block: &mut Block| block.parse(text),
        |text, block| {
            let mut done = 0;
            for note in &block.notes {
                sorter.run(&block.steps[done..note.steps_before], code)?;
                done = note.steps_before;
                if !sorter.note(&text[note.text.clone()])? {
                    builder.repair(RepairKind::UnknownRecord, lines + note.line);
                }
            }
            sorter.run(&block.steps[done..], code)?;
            has_accesses = has_accesses || block.steps.iter().any(|step| step.op != Op::Compute);
            (lines, code) = (lines + block.lines, block.last_code.unwrap_or(code));
            Ok(())
        },
    )?;
    if ending == Ending::CutShort {
        builder.repair(RepairKind::CutShort, lines + 1);
    }
    if !has_accesses {
        return Err(builder.refusal("the log holds no accesses; run lackey with --trace-mem=yes --trace-sched=yes"));
    }
    Ok(sorter.finish())
}
