//! The processes that prepare one run together, and what they tell each other. Usually there is only one.
//!
//! All members make the same exchanges in the same order. One that fails [gives up](Team::give_up) in place of its
//! next exchange, which then fails for all the others, so none waits for ever.

#[cfg(test)]
pub mod threads;

use std::io;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Result};

/// How bytes get from one member to another.
pub trait Link: Send + Sync {
    /// The number of this member, and how many there are.
    fn place(&self) -> (usize, usize);

    /// Gives each member its part of `outgoing`, and returns what each has given to this one. If any has no
    /// `outgoing`, nothing passes, and the error is the first such member.
    fn exchange(&self, outgoing: Option<&[&[u8]]>) -> Result<Vec<Vec<u8>>, usize>;
}

struct Alone;

impl Link for Alone {
    fn place(&self) -> (usize, usize) {
        (0, 1)
    }

    fn exchange(&self, outgoing: Option<&[&[u8]]>) -> Result<Vec<Vec<u8>>, usize> {
        outgoing.map(|parts| vec![parts.concat()]).ok_or(0)
    }
}

/// One member's view of its team. By default it is alone.
#[derive(Clone)]
pub struct Team(Arc<dyn Link>);

impl Default for Team {
    fn default() -> Self {
        Self::on(Alone)
    }
}

impl Team {
    /// The team of those at the ends of `link`.
    pub fn on(link: impl Link + 'static) -> Self {
        Self(Arc::new(link))
    }

    /// The number of this member.
    pub fn member(&self) -> usize {
        self.0.place().0
    }

    /// The number of members.
    pub fn size(&self) -> usize {
        self.0.place().1
    }

    /// Whether there are no others.
    pub fn is_alone(&self) -> bool {
        self.size() == 1
    }

    /// Whether this is the member that does what is done only once.
    pub fn leads(&self) -> bool {
        self.member() == 0
    }

    /// This member's part of things with these `weights`. The parts follow each other in the order of the members.
    pub fn share(&self, weights: impl Iterator<Item = u64> + Clone) -> Range<usize> {
        let (member, size) = (self.member() as u128, self.size() as u128);
        let weights = weights.map(|weight| u128::from(weight.max(1)));
        let (total, mut before) = (weights.clone().sum::<u128>(), 0);
        let member_of_middle = |weight: u128| {
            before += weight;
            (2 * before - weight) * size / (2 * total)
        };
        let members: Vec<_> = weights.map(member_of_middle).collect();
        members.partition_point(|&other| other < member)..members.partition_point(|&other| other <= member)
    }

    /// Gives each member its own of `parts`, and returns what each has given to this one.
    pub fn deal<T: Serialize + DeserializeOwned>(&self, parts: Vec<T>) -> Result<Vec<T>> {
        if self.is_alone() {
            return Ok(parts);
        }
        let parts: Vec<_> = parts.into_iter().map(|part| encode(&part)).collect::<Result<_>>()?;
        self.exchange(&parts.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    /// The `own` of every member, in their order.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, own: T) -> Result<Vec<T>> {
        if self.is_alone() {
            return Ok(vec![own]);
        }
        self.exchange(&vec![&encode(&own)?[..]; self.size()])
    }

    /// The lists of all members, one after the other.
    pub fn concat<T: Serialize + DeserializeOwned>(&self, own: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
        Ok(self.gather(Vec::from_iter(own))?.into_iter().flatten().collect())
    }

    /// As [`Team::gather`] for the leader. The others get nothing.
    pub fn hand_in<T: Serialize + DeserializeOwned>(&self, own: T) -> Result<Vec<T>> {
        let parts = std::iter::once(Some(own)).chain((1..self.size()).map(|_| None));
        Ok(self.deal(parts.collect())?.into_iter().flatten().collect())
    }

    /// The sum of the `count` of the members before this one, and that of all.
    pub fn count_off(&self, count: usize) -> Result<(usize, usize)> {
        let counts = self.gather(count)?;
        Ok((counts[..self.member()].iter().sum(), counts.iter().sum()))
    }

    /// Tells the others that this member has failed. Of those that do so at once, it is `true` for one.
    pub fn give_up(&self) -> bool {
        self.0.exchange(None) == Err(self.member())
    }

    fn exchange<T: DeserializeOwned>(&self, outgoing: &[&[u8]]) -> Result<Vec<T>> {
        let incoming = self.0.exchange(Some(outgoing)).map_err(Error::Teammate)?;
        incoming.into_iter().map(|bytes| Ok(postcard::from_bytes(&bytes).map_err(io::Error::other)?)).collect()
    }
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_stdvec(value).map_err(io::Error::other)?)
}
