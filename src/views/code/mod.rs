//! Views of the program's source text.

mod library;
mod listing;
mod paper;
mod printout;
mod source;
mod syntax;
mod wall;

pub use self::library::Library;
use self::listing::Listing;
pub use self::listing::{Bookmark, region_with_line};
pub use self::printout::Printout;
pub use self::source::SourceText;
pub use self::wall::PrintoutWall;
use super::Inputs;
use crate::run::text::counted;
use crate::run::{BandTimes, Result, Run};

fn misfit(run: &Run) -> Option<&'static str> {
    run.catalog()
        .sources
        .values()
        .all(|source| source.line.is_none())
        .then_some("it shows source lines, and this run names none")
}

/// The mean time of some `processors` in each interval, without callees.
fn own_times(inputs: &Inputs<'_>, processors: &[u32]) -> Result<Vec<BandTimes>> {
    let run = &inputs.subject.run;
    let mut own = vec![BandTimes::default(); run.catalog().intervals.len()];
    for &processor in processors {
        for entry in run.profile(processor)? {
            own[entry.interval as usize][entry.band()] += entry.exclusive / processors.len() as i64;
        }
    }
    Ok(own)
}

/// The listing for the selected processors or else all, and those in words.
fn open(inputs: &Inputs<'_>, bookmark: &Bookmark) -> Result<(Listing, String)> {
    let (processors, whose): (Vec<_>, _) = match inputs.selection.len() {
        0 => (inputs.subject.run.processor_ids().collect(), "processor"),
        _ => (inputs.selection.iter().copied().collect(), "selected processor"),
    };
    let whose = format!("Mean of {}", counted(processors.len() as u64, whose));
    Ok((Listing::open(inputs, bookmark, &own_times(inputs, &processors)?)?, whose))
}

/// Moves `bookmark` on `by` some lines, on pages of `rows`.
fn scroll(bookmark: &mut Bookmark, by: i32, rows: usize, inputs: &Inputs<'_>) -> bool {
    let Ok((listing, _)) = open(inputs, bookmark) else { return false };
    *bookmark = listing.at(listing.page(rows).start.saturating_add_signed(by as isize), inputs.moment.interval);
    true
}
