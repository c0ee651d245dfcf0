//! The message matrix, with a row for each pair of ranks that talk.

use std::collections::BTreeMap;

use super::{Sheet, Slice};
use crate::run::{Direction, Error, Progress, Result, Traffic};

pub(super) fn write(slice: &Slice<'_>, sheet: &mut Sheet<'_>, progress: &Progress) -> Result<()> {
    let catalog = slice.run.catalog();
    if !catalog.has_timeline {
        return Err(Error::Invalid("the run is a profile, which does not say who sent messages to whom".to_owned()));
    }
    sheet.texts(["sender", "receiver", "messages", "bytes"]);
    sheet.end_row()?;
    let mut receivers = BTreeMap::<u32, Traffic>::new();
    let cell_of = |processor: u32| slice.run.processors().get(processor as usize).map(|processor| processor.cell);
    slice.each(progress, |processor| {
        for (peer, traffic) in slice.run.flows(processor, Direction::Sent, slice.range)? {
            if slice.has(peer) {
                *receivers.entry(slice.rank_of(peer)).or_default() += traffic;
            }
        }
        let is_last_of_rank = cell_of(processor + 1) != cell_of(processor);
        while is_last_of_rank && let Some((receiver, traffic)) = receivers.pop_first() {
            sheet.count(Some(slice.rank_of(processor)));
            sheet.count(Some(receiver));
            sheet.count(Some(traffic.count));
            sheet.count(catalog.has_message_sizes.then_some(traffic.bytes));
            sheet.end_row()?;
        }
        Ok(())
    })
}
