//! The part of a run that is exported.

use std::str::FromStr;

use crate::run::{Block, NamedBlock, Processor, Progress, Result, Run, TimeRange};

/// Ranks by the program's numbers (`0-15,32`), or a block of the grid (`x=2-3,z=1`).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RankSet(NamedBlock);

impl RankSet {
    /// What stands between the commas of a list, or the whole of a block.
    fn parts(&self, run: &Run) -> Result<Vec<Block>, String> {
        Ok(match &self.0 {
            Block::Ranks(ranges) => ranges.iter().map(|range| Block::Ranks(vec![range.clone()])).collect(),
            Block::Box(_) => vec![self.0.on(run.grid())?],
        })
    }
}

fn holds(part: &Block, processor: &Processor, run: &Run) -> bool {
    part.contains(if matches!(part, Block::Ranks(_)) { processor.rank } else { processor.cell }, run.grid())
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
        let parts = ranks.map(|ranks| ranks.parts(run)).transpose()?;
        let is_chosen = |each| parts.as_ref().is_none_or(|parts| parts.iter().any(|part| holds(part, each, run)));
        let is_chosen: Vec<_> = run.processors().iter().map(is_chosen).collect();
        let is_empty = |part: &&Block| !run.processors().iter().any(|processor| holds(part, processor, run));
        if let Some(block) = parts.iter().flatten().find(is_empty).map(|part| part.named(run.grid())) {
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
