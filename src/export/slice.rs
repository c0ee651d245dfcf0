//! The part of a run that is exported.

use std::str::FromStr;

use crate::run::{Block, Processor, Progress, Result, Run, TimeRange};

/// Ranks by the program's numbers (`0-15,32`), or a block of the grid (`x=2-3,z=1`).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RankSet(Block);

impl RankSet {
    /// What stands between the commas of a list, or the whole of a block.
    fn parts(&self) -> Vec<Self> {
        match &self.0 {
            Block::Ranks(ranges) => ranges.iter().map(|range| Self(Block::Ranks(vec![range.clone()]))).collect(),
            Block::Box(_) => vec![self.clone()],
        }
    }

    fn is_empty_in(&self, run: &Run) -> bool {
        !run.processors().iter().any(|processor| self.contains(processor, run))
    }

    fn contains(&self, processor: &Processor, run: &Run) -> bool {
        let number = if matches!(self.0, Block::Ranks(_)) { processor.rank } else { processor.cell };
        self.0.contains(number, run.grid())
    }
}

impl FromStr for RankSet {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let block = text.parse().or_else(|_| format!("rank:{text}").parse());
        block.map(Self).map_err(|_| format!("{text:?} is no set of ranks: write 0-15,32, or a block such as x=2-3,z=1"))
    }
}

/// Some ranks of a run over a range of its time.
pub struct Slice<'a> {
    pub(super) run: &'a Run,
    pub(super) range: TimeRange,
    is_chosen: Vec<bool>,
}

impl<'a> Slice<'a> {
    /// All processors of `ranks`, or else of the run. It fails if a listed rank or range has none.
    pub fn new(run: &'a Run, range: TimeRange, ranks: Option<&RankSet>) -> Result<Self, String> {
        if let Some(RankSet(block @ Block::Box(_))) = ranks {
            block.check_inside(run.grid())?;
        }
        let is_chosen = |processor| ranks.is_none_or(|ranks| ranks.contains(processor, run));
        let is_chosen: Vec<_> = run.processors().iter().map(is_chosen).collect();
        if let Some(RankSet(block)) =
            ranks.and_then(|ranks| ranks.parts().into_iter().find(|part| part.is_empty_in(run)))
        {
            let numbers = || run.processors().iter().map(|processor| processor.rank);
            let (lowest, highest) = (numbers().min().unwrap_or(0), numbers().max().unwrap_or(0));
            return Err(format!(
                "{block} matches none of the run's ranks. The lowest is {lowest}, the highest {highest}"
            ));
        }
        Ok(Self { run, range, is_chosen })
    }

    /// The indexes of its processors.
    pub fn processors(&self) -> impl Iterator<Item = u32> {
        self.run.processor_ids().filter(|&processor| self.has(processor))
    }

    pub(super) fn has(&self, processor: u32) -> bool {
        self.is_chosen[processor as usize]
    }

    pub(super) fn rank_of(&self, processor: u32) -> u32 {
        self.run.processors()[processor as usize].rank
    }

    /// Lets `write` have each processor, and reports how many are behind.
    pub(super) fn each(&self, progress: &Progress, mut write: impl FnMut(u32) -> Result<()>) -> Result<()> {
        let total = self.processors().count() as u64;
        (0..).zip(self.processors()).try_for_each(|(done, processor)| {
            progress.report("Exporting", done, total)?;
            write(processor)
        })
    }
}
