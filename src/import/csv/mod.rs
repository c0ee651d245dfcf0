//! Tables of timers, as programs print them and spreadsheets save them: a row for each span.

mod cells;
#[cfg(test)]
mod choice_tests;
mod clock;
mod columns;
mod coordinates;
mod files;
mod names;
mod number;
mod record;
mod replay;
mod table;
#[cfg(test)]
mod tests;
mod titles;
mod totals;
mod units;

pub(super) use self::cells::{Separator, begins_comment};
pub use self::coordinates::read_coordinates;
use self::names::Names;
pub(super) use self::number::DecimalMark;
use self::record::Parser;
use self::replay::Replay;
use self::table::Table;
pub(super) use self::table::{Row, rows, top_rows};
pub(super) use self::titles::Title;
use super::{Format, Trace, line_records};
use crate::run::builder::Builder;
use crate::run::{Error, Result};

pub(super) const FORMAT: Format = Format {
    name: "csv",
    about: "CSV tables of timers",
    recognises: |head| has_timers(head) || table::first_row_of_any_table(head).is_some(),
    recognises_in_folder: Some(has_timers),
    has_a_file_per_process: true,
    takes_time_unit: true,
    read,
};

fn has_timers(head: &[u8]) -> bool {
    Table::find(head).is_some_and(|table| table.is_plausible())
}

fn read(trace: &mut Trace, builder: &mut Builder) -> Result<()> {
    let (unit, mut names) = (trace.unit, Names::default());
    let mut ranks_of_files = files::ranks(trace.names()).skip(trace.share.start);
    let mut covers = Vec::new();
    builder.begin_share();
    trace.read_each(builder, |input, builder| {
        let table = Table::find(input.head()).ok_or_else(|| lacks_columns(input.head()))?;
        let parser = Parser::new(&table, unit)?;
        let mut replay = Replay::new(&parser, ranks_of_files.next(), &mut names, builder);
        let parse = |block: &[u8], batch: &mut _| parser.parse_block(block, batch);
        line_records::read(input, parser.separator.whole_rows, parse, &mut replay)?;
        covers.push(replay.finish()?);
        Ok(())
    })?;
    names.join_shares(builder)?;
    files::check_one_run(&trace.names()[trace.share.clone()], &covers)?;
    if builder.team().leads() {
        files::report_gaps(trace, builder);
    }
    names.number_ranks(builder);
    Ok(())
}

fn lacks_columns(head: &[u8]) -> Error {
    let (line, titles) = table::first_row_of_any_table(head).unwrap_or_default();
    Error::Invalid(format!("line {line}: {}", columns::what_is_lacking(&titles)))
}
