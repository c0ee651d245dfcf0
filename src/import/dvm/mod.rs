//! DVM's statistics: the binary file that a run writes, and the text and JSON reports of its analyser.

mod binary;
mod buffer;
mod collectives;
mod figures;
mod json;
mod report;
mod table;
#[cfg(test)]
mod tests;
mod text;

use super::input::Input;
use super::{Format, Trace};
use crate::run::Result;
use crate::run::builder::Builder;

pub(super) const FORMAT: Format = Format {
    name: "dvm",
    about: "DVM statistics",
    recognises: |head| binary::recognises(head) || json::recognises(head) || text::recognises(head),
    recognises_in_folder: None,
    has_a_file_per_process: false,
    takes_time_unit: false,
    read,
};

fn read(trace: &mut Trace, builder: &mut Builder) -> Result<()> {
    trace.read_each(builder, |input: Input, builder| match input.head() {
        head if binary::recognises(head) => binary::read(input, builder),
        head if json::recognises(head) => json::read(input, builder)?.record(builder),
        _ => text::read(input, builder)?.record(builder),
    })
}
