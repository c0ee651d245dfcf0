//! Paraver, as Extrae writes it: records in a `.prv`, labels in a `.pcf` and names of lanes in a `.row`.

mod events;
mod header;
mod horizon;
mod labels;
mod meaning;
mod record;
mod replay;
#[cfg(test)]
mod tests;
mod threads;
mod usual;

use self::labels::{Labels, RowNames};
use self::replay::Replay;
use super::input::Input;
use super::line_blocks::whole_lines;
use super::line_records::{self, filled_lines};
use super::{Format, Trace};
use crate::run::builder::{Builder, Line, Numbering};
use crate::run::{RepairKind, Result};

const MOST_TITLE_LINES: usize = 20;
const MOST_LABEL_BYTES: usize = 256 << 20;

pub(super) const FORMAT: Format = Format {
    name: "paraver",
    about: "Paraver",
    recognises: |head| filled_lines(head).take(MOST_TITLE_LINES).any(header::is_header),
    recognises_in_folder: None,
    has_a_file_per_process: false,
    takes_time_unit: false,
    read,
};

fn read(trace: &mut Trace, builder: &mut Builder) -> Result<()> {
    let labels = text_beside(trace, "pcf", builder)?.map(|text| Labels::parse(&text));
    let names = RowNames::parse(&text_beside(trace, "row", builder)?.unwrap_or_default());
    trace.read_each(builder, |input, builder| {
        if labels.is_none() {
            builder.repair(RepairKind::MissingLabels, 1);
        }
        let no_labels = Labels::default();
        let mut replay = Replay::new(labels.as_ref().unwrap_or(&no_labels), &names, builder);
        let ending =
            line_records::read(input, whole_lines, |block, batch| batch.fill(block, record::parse), &mut replay)?;
        replay.finish(ending);
        Ok(())
    })
}

/// The file that differs from the `.prv` only in its `extension`, if there is one.
fn text_beside(trace: &Trace, extension: &str, builder: &mut Builder) -> Result<Option<String>> {
    let Some(input) = trace.beside(&format!("{}.{extension}", trace.stem("prv")))? else { return Ok(None) };
    let mut input = input.text();
    builder.begin_file(&input.name, Numbering::Lines);
    let text = input.read_text(MOST_LABEL_BYTES, builder).map_err(|error| Input::blame(&input.name, error))?;
    if input.is_cut_short() {
        builder.repair(RepairKind::CutShort, text.lines().count().max(1) as Line);
    }
    Ok(Some(text))
}
