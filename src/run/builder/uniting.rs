//! What the members of a team must agree on while they finish a run, each its own processors.

use std::mem::take;
use std::ops::Range;

use rayon::prelude::*;

use super::Builder;
use super::call_tree::CallTree;
use super::finish::Finisher;
use super::groups::groups;
use super::operations::Operations;
use super::sections::Totals;
use crate::run::{Interval, Kind, Result, Series};

impl Builder {
    /// Takes matched messages to the members that have their lanes, and pools what is known of the whole run.
    pub(super) fn unite(&mut self) -> Result<()> {
        if self.team.is_alone() {
            return Ok(());
        }
        for direction in 0..self.messages.len() {
            let mut messages = take(&mut self.messages[direction]);
            messages.ship(&self.team, |lane| (self.holder_of(lane), lane))?;
            self.messages[direction] = messages;
        }
        let facts = (self.has_early_messages, self.has_message_sizes, self.job_ranks, self.gap);
        for (has_early_messages, has_message_sizes, job_ranks, gap) in self.team.gather(facts)? {
            self.has_early_messages |= has_early_messages;
            self.has_message_sizes |= has_message_sizes;
            (self.job_ranks, self.gap) = (self.job_ranks.max(job_ranks), gap.or(self.gap));
        }
        let (operations, mut numbers) = Operations::united(self.team.gather(take(&mut self.operations))?);
        let own = numbers.swap_remove(self.team.member());
        self.operations = operations;
        self.collectives.rewrite(|_, call| call.operation = own[call.operation as usize])?;
        self.unite_times()
    }

    pub(super) fn unite_times(&mut self) -> Result<()> {
        for (first, last) in self.team.gather((self.first, self.last))? {
            (self.first, self.last) = (self.first.min(first), self.last.max(last));
        }
        Ok(())
    }

    pub(super) fn unite_repairs(&mut self) -> Result<()> {
        for repairs in self.team.gather(take(&mut self.repairs))? {
            self.repairs.absorb(&repairs);
        }
        Ok(())
    }
}

impl Finisher {
    /// The member that writes `processor`.
    pub(super) fn holder_of(&self, processor: usize) -> u32 {
        self.builder.holder_of(self.layout.lanes_of[processor][0])
    }

    /// The groups in which this member writes its processors.
    pub(super) fn own_groups(&self, weight: fn(&Self, usize) -> usize) -> Vec<Range<usize>> {
        let all: Vec<_> = (0..self.layout.processors.len()).collect();
        let stretches = all.chunk_by(|&a, &b| self.holder_of(a) == self.holder_of(b));
        let own = stretches.filter(|stretch| self.holder_of(stretch[0]) as usize == self.builder.team.member());
        let is_further_stream = |processor: usize| self.layout.processors[processor].kind() == Kind::Stream;
        own.flat_map(|own| groups(own[0]..own[0] + own.len(), |processor| weight(self, processor), is_further_stream))
            .collect()
    }

    /// Spans are written with the numbers of their intervals, so a team needs the whole call tree beforehand.
    pub(super) fn unite_call_trees(&mut self) -> Result<()> {
        if self.builder.team.is_alone() {
            return Ok(());
        }
        let (mut known, mut news) = (CallTree::default(), Vec::<(usize, Vec<Interval>)>::new());
        for group in self.own_groups(Self::weight) {
            let tracks: Vec<_> = group.clone().map(|processor| self.copy_tracks(processor)).collect::<Result<_>>()?;
            let each = tracks.into_par_iter().zip(group.clone());
            let trees: Vec<_> = each.map(|(tracks, processor)| self.timeline(processor, tracks).call_tree).collect();
            for (processor, tree) in group.zip(trees) {
                let before = known.intervals.len();
                known.absorb(&tree.intervals);
                news.extend((known.intervals.len() > before).then_some((processor, tree.intervals)));
            }
        }
        let mut all = self.builder.team.concat(news)?;
        all.sort_unstable_by_key(|&(processor, _)| processor);
        for (_, intervals) in all {
            self.builder.call_tree.absorb(&intervals);
        }
        Ok(())
    }

    /// Gives the leader what all have summed up, for the catalog.
    pub(super) fn unite_totals(&mut self) -> Result<()> {
        let Self { builder, layout, totals, .. } = self;
        let series = builder.series.iter().map(|series| Series {
            counter: series.counter,
            processor: layout.processor_of[series.lane.0 as usize],
            owner: builder.lanes[series.lane.0 as usize].name.clone(),
        });
        totals.series = series.collect();
        if builder.team.is_alone() {
            return Ok(());
        }
        builder.unite_repairs()?;
        let times = layout.processors.iter().map(|processor| processor.totals).enumerate();
        let times: Vec<_> = times.filter(|(_, times)| times.total() != 0).collect();
        let own: (Totals, _, _) = (take(totals), times, take(&mut builder.other_links));
        for (more, times, other_links) in builder.team.hand_in(own)? {
            totals.absorb(more);
            builder.other_links += other_links;
            for (processor, times) in times {
                layout.processors[processor].totals = times;
            }
        }
        totals.sort();
        Ok(())
    }
}
